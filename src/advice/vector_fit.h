// Whether a loop could use vectors, or wider ones, and what likely keeps the compiler from that.
#pragma once

#include "advice/loop_shape.h"
#include "advice/loop_streams.h"

// In the order in which they are told.
enum vector_blocker {
    BLOCKER_CALL,
    BLOCKER_ERRNO,
    BLOCKER_INTERLEAVED,
    BLOCKER_OPEN_STRIDE,
    BLOCKER_SUM_IN_MEMORY,
    BLOCKER_REDUCTION,
    BLOCKER_RELOADS,
    BLOCKER_BRANCH,
    BLOCKER_ALIASING,
    BLOCKER_FAILED_CHECK, // a version with vectors is there, and does not run
    BLOCKER_COST_MODEL,   // for want of any other
    // Of a loop that has narrow vectors.
    BLOCKER_TARGET,
    BLOCKER_WRITTEN_WIDTH, // perhaps by intrinsics, or by four scalar copies of its body
    BLOCKER_COUNT
};

struct vector_fit {
    struct loop_shape shape;
    struct loop_streams streams;
    unsigned blockers;  // a bit for each; 0 where vectors would not work, or not pay
    const char *callee; // with BLOCKER_CALL
    bool reduces;
    uint64_t weight; // its own, and that of a callee that would be inlined
    double lanes;    // how many times as much an instruction could do
};

struct vector_fit vector_fit_of(struct review *review, const struct hot_loop *loop);

// Whether a loop's time goes to memory, so that doing more in each round gains little.
bool loop_waits_for_memory(struct review *review, const struct hot_loop *loop,
                           const struct loop_streams *streams);
