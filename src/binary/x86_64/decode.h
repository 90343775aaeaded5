// Zydis, set up once for the files that need more than binary/instruction.h.
#pragma once

#include <Zydis/Zydis.h>

#include "binary/instruction.h"

struct decoded {
    ZydisDecodedInstruction zydis;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    struct instruction summary;
};

bool decode_x86(struct bytes code, uint64_t address, unsigned word_size, struct decoded *decoded);
// The same summary, quickly, or false for an instruction that it does not know.
bool decode_common_x86_64(struct bytes code, uint64_t address, struct instruction *instruction);
