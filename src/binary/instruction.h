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

// An instruction that calls a function, or takes its address.
struct mention {
    uint64_t target;
    uint64_t next; // the address of the instruction after it
    bool is_call;  // or a jump
};

// Finds the next mention of an address from `low` to `high`, from `*offset` on, and moves that on.
// It does not decode, to be quick: check that the target is exactly one that is looked for.
bool instruction_find_mention(struct bytes code, uint64_t address, uint64_t low, uint64_t high,
                              size_t *offset, struct mention *mention);
