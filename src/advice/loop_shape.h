// What the rules about vectors and unrolling need to know of an innermost loop.
#pragma once

#include "advice/hot_code.h"

struct loop_shape {
    const struct hot_loop *loop;
    uint32_t step_count;     // without padding
    uint32_t counting_steps; // those that only advance a counter, test it or jump back
    uint32_t arithmetic_steps;
    uint32_t access_steps;  // at addresses that move
    uint32_t data_branches; // inside the loop, on what changes from round to round
    bool is_counted;        // how often it will go round is known when it starts
    bool reloads_bound;     // but that is read from memory again in each round
    struct element element; // the widest that its arithmetic works on, floats first
    uint8_t vector_size;    // of its arithmetic; 0 if that is mostly scalar
    // For each time that it is entered: as the registers of samples showed, or else a rough guess
    // from its time against that of the code around it, and infinite where that has none.
    double rounds;
    bool has_seen_rounds;
};

// The loop must be an innermost one.
struct loop_shape loop_shape_of(const struct review *review, const struct hot_loop *loop);

// Whether a step computes on the program's data, and not on counters or addresses.
bool loop_step_is_arithmetic(const struct hot_loop *loop, uint32_t step);
// Whether its rounds share only counters and reductions, as far as registers and variables go. A
// reduction folds values into one, in an order that does not matter but for rounding.
bool loop_has_only_reductions(const struct hot_loop *loop);

static inline const struct operation *loop_operation(const struct hot_loop *loop, uint32_t step)
{
    return &loop->function->routine.steps[step].operation;
}

static inline struct trend loop_operand_trend(const struct hot_loop *loop, uint32_t step,
                                              register_id operand)
{
    struct dataflow *flow = loop->function->flow;
    return dataflow_trend(flow, loop->id, dataflow_operand(flow, step, operand));
}
