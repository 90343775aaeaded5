#include "binary/instruction.h"

enum { LEA = 0x8d, RIP_MASK = 0xc7, RIP_RELATIVE = 0x05, CALL = 0xe8, JUMP = 0xe9, MOVE = 0xb8 };

bool instruction_find_mention(struct bytes code, uint64_t address, uint64_t low, uint64_t high,
                              size_t *offset, struct mention *mention)
{
    int32_t operand;
    for (size_t at = *offset < 2 ? 2 : *offset; at + sizeof operand <= code.size; at++) {
        uint8_t before = code.data[at - 1];
        bool is_call = before == CALL || before == JUMP;
        bool is_relative =
            is_call || (code.data[at - 2] == LEA && (before & RIP_MASK) == RIP_RELATIVE);
        if (!is_relative && (before & ~7) != MOVE)
            continue;
        memcpy(&operand, code.data + at, sizeof operand);
        uint64_t next = address + at + sizeof operand;
        uint64_t target = is_relative ? next + (uint64_t)(int64_t)operand : (uint32_t)operand;
        if (target >= low && target <= high) {
            *mention = (struct mention){target, next, is_call};
            *offset = at + 1;
            return true;
        }
    }
    return false;
}
