// The code of a traced program: where it lies, how to unwind it, and which frames its pcs are.
#pragma once

#include "abi/runtime.h"
#include "capture/stacker.h"

// What all programs share. Set the first three.
struct code_base {
    struct stacker *stacker;
    volatile struct rule_table *table;
    uint64_t shared_inode; // of the memory that every traced process maps
    struct module runtime_module;
    struct rule_source runtime;
    struct map spaces; // in the table, by rule source
};

// Set the first three, and zero the rest.
struct traced_code {
    struct code_base *base;
    uint32_t pid; // 0 if it is not known
    uint64_t runtime_base;
    uint64_t generation;
    struct address_space space;
    struct jit_process *jit; // NULL until it generates code
    struct map frames;       // by pc
    struct map origins;      // for its users, by a hash of pcs: it is emptied with `frames`
};

enum code_trait {
    CODE_ROOT = 1,
    CODE_HIDDEN = 2,   // the runtime's own, or no code at all
    CODE_INFERRED = 4, // its step needs a caller that is seen to have made a call
    CODE_GENERATED = 8,
    CODE_HAS_STEP = 16,
    CODE_KNOWN = 32,
};

struct code_frame {
    frame_id frame;
    uint32_t traits;
};

void code_base_init(struct code_base *base);
void code_base_deinit(struct code_base *base);
void code_forget(struct traced_code *code);

// Whether a question can be answered without another look at the process.
bool code_is_current(const struct traced_code *code, const struct runtime_question *question);
// Reads the process's mappings, if it is a traced one. All records that were written until now must
// have been read.
void code_look(struct traced_code *code, uint64_t generation);
// Also enters the rule in the table.
struct unwind_rule code_answer(struct traced_code *code, const struct runtime_question *question,
                               struct runtime_range *range);

// `pc` may have RUNTIME_INTERRUPTED.
struct code_frame code_frame_of(struct traced_code *code, uint64_t pc);
bool code_is_likely_caller(const struct traced_code *code, uint64_t pc);
