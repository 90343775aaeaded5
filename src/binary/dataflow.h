// Where the values of a routine come from, and how they change as its loops go round. Values are
// followed through registers and stack slots. A store through a pointer is taken to change only
// what is read through the same pointer, so all of this is inference. It borrows the routine, and
// keeps what it has worked out: one thread at a time.
#pragma once

#include "binary/routine.h"

struct dataflow;

// NULL for a routine that is too large to follow.
struct dataflow *dataflow_new(const struct routine *routine);
void dataflow_free(struct dataflow *flow);

// Plain copies, spills and reloads keep a value, so equal ids are the same data. 0 is unknown.
typedef uint32_t value_id;

// What a step reads as a source, a base or an index: `operand` is a register or OPERAND_MEMORY.
value_id dataflow_operand(const struct dataflow *flow, uint32_t step, register_id operand);
// What it leaves in its destination.
value_id dataflow_result(const struct dataflow *flow, uint32_t step);
// The step that works out or loads a value. NO_STEP for an argument, and where paths merge.
uint32_t dataflow_maker(const struct dataflow *flow, value_id value);
// Appends to an array the steps that may have made it, on whichever path.
void dataflow_makers(struct dataflow *flow, value_id value, uint32_t **steps);
// The register that held it when the routine was called; REGISTER_NONE for any other value.
register_id dataflow_argument(const struct dataflow *flow, value_id value);
bool dataflow_constant(const struct dataflow *flow, value_id value, int64_t *constant);
// Whether a step's access is to a variable or a spill in the stack frame.
bool dataflow_is_slot(const struct dataflow *flow, uint32_t step);
// Whether a value is what a round of `loop` takes over from the one before.
bool dataflow_is_handed_over(const struct dataflow *flow, uint32_t loop, value_id value);
// Whether such a value can pass through a round unchanged, as the best so far does.
bool dataflow_may_stay(struct dataflow *flow, uint32_t loop, value_id value);
// Whether a counter has `start` when its loop is entered.
bool dataflow_starts_as(const struct dataflow *flow, value_id counter, value_id start);
// Appends to an array the arguments, loaded pointers, results of calls and addresses of variables
// that a pointer may have been made from by adding to them.
void dataflow_origins(struct dataflow *flow, value_id pointer, value_id **origins);
// The steps that may run just before one.
const uint32_t *dataflow_predecessors(const struct dataflow *flow, uint32_t step, size_t *count);

// How a value changes from one round of a loop to the next. Of several, the last here holds.
enum trend_kind {
    TREND_INVARIANT,
    TREND_LINEAR,   // by the same step each round
    TREND_COMPUTED, // in some other way, or by a call
    TREND_LOADED,   // it is made from what a load fetched from a changing address: b[i] in a[b[i]]
    TREND_CHASED,   // it is made from a load whose address came from that same load: p = p->next
};

struct trend {
    enum trend_kind kind;
    // A linear value grows by `step`, which is times the invariant `step_value` if that is not 0.
    // A `step` of 0 is one that could not be worked out.
    int64_t step;
    value_id step_value;
    uint32_t load;    // the step that a loaded or chased value comes from
    bool is_reloaded; // an invariant that is read from memory again in each round
};

// A value of an inner loop has the trend of what it starts that loop with: so of a[i][j] the outer
// loop tells the step of i, and the inner that of j.
struct trend dataflow_trend(struct dataflow *flow, uint32_t loop, value_id value);
// That of the address of a step's access.
struct trend dataflow_address_trend(struct dataflow *flow, uint32_t loop, uint32_t step);

// Work that each round of a loop must wait for from the round before.
struct chain {
    uint32_t *steps;   // an array, in the order of the work, without plain copies
    uint32_t latency;  // rough cycles for each round, if all loads hit the cache
    bool is_induction; // it only adds an invariant to an integer
    bool has_load;     // the address of a load is part of it
    bool is_in_memory; // it is stored and loaded again: a spill, a global, or `*sum += x`
};

// An array that `flow` owns, the longest first: one for each variable that depends on itself.
const struct chain *dataflow_chains(struct dataflow *flow, uint32_t loop);
