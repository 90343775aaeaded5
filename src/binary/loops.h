// Finds the loops of a function: the parts of its control flow that can run again without leaving
// it. A backward jump alone is not one, as compilers also jump back to shared code. Any thread.
#pragma once

#include "binary/instruction.h"

enum { LOOPS_MAX_DEPTH = 6 }; // deeper loops count as part of the one around them

// An instruction, with a call that never returns given as FLOW_TRAP.
struct flow_step {
    enum instruction_flow flow;
    bool is_padding;
    bool is_indirect; // a jump whose target is worked out as it runs
    uint32_t target;  // 1 + the step that it jumps to, or 0 if that is not in the function
};

static inline bool flow_falls_through(const struct flow_step *step)
{
    return step->flow == FLOW_NEXT || step->flow == FLOW_CALL || step->flow == FLOW_BRANCH;
}

struct loop {
    uint32_t parent; // 1 + the loop around it, which comes before it, or 0
    uint32_t depth;  // 0 for an outermost loop
};

struct loops {
    struct loop *loops; // an array
    uint32_t *of_step;  // 1 + its innermost loop, or 0
};

// `steps` is an array, and the function starts at its first.
struct loops loops_find(const struct flow_step *steps);
void loops_deinit(struct loops *loops);
