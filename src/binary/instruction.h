// What the rest of dogfish needs to know about a machine instruction, in terms that hold for any
// architecture. Any thread may call.
#pragma once

#include "base/reader.h"

enum instruction_flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, // conditional
    FLOW_JUMP,
    FLOW_RETURN,
    FLOW_TRAP,
};

struct instruction {
    uint8_t size;
    enum instruction_flow flow;
    bool is_padding; // does nothing
    uint64_t target; // of a direct call, branch or jump; else 0
    uint64_t memory; // the fixed address that an operand refers to; else 0
};

// Whether it can decode the code of an ELF file with this `e_machine`.
bool instruction_knows_machine(uint16_t machine);
// Decodes the first instruction of `code`, which lies at `address`.
bool instruction_decode(struct bytes code, uint64_t address, unsigned word_size,
                        struct instruction *instruction);
