// The machine code that a recording holds, decoded: a function's instructions, where they jump and
// the loops that they form. All of it borrows the names. Any thread may call.
#pragma once

#include "base/map.h"
#include "binary/loops.h"
#include "binary/operation.h"
#include "model/names.h"

struct placed_code {
    uint64_t address;
    const struct code *code;
};

// What the recording holds of one module.
struct module_code {
    const struct names *names;
    struct placed_code *codes; // an array, by address
    struct map labels;
};

void module_code_init(struct module_code *module, const struct names *names, module_id id);
void module_code_deinit(struct module_code *module);
// The code that holds an address, and the name of an address that code refers to. May be NULL.
const struct code *module_code_find(const struct module_code *module, uint64_t address);
const char *module_code_label(const struct module_code *module, uint64_t address);
// The function that a piece of code is, or is a part of.
function_id code_owner(const struct names *names, const struct code *code);

// An instruction. Steps are named by their index, and loops by 1 + theirs.
struct step {
    uint64_t address;
    location_id location; // the innermost
    uint32_t loop;        // the innermost, or 0
    const char *callee;   // of a call or tail call, as "pow@plt"; NULL where it is not known
    struct operation operation;
};

#define NO_STEP UINT32_MAX

// One piece of code. Every pointer but `code` is an array, and owned.
struct routine {
    const struct code *code;
    struct step *steps;
    struct flow_step *flow; // by step
    struct loop *loops;
};

// Bytes that are no instruction become traps.
void routine_init(struct routine *routine, const struct module_code *module,
                  const struct code *code);
void routine_deinit(struct routine *routine);
// The step that holds an address, or NO_STEP.
uint32_t routine_step_at(const struct routine *routine, uint64_t address);
// Whether a step is in a loop, or in one inside it. All steps are in loop 0.
bool routine_loop_holds(const struct routine *routine, uint32_t loop, uint32_t step);
// Whether a step calls `name`, directly or through a stub.
bool step_calls(const struct step *step, const char *name);
