// Whether hot code waits for memory, in which case its arithmetic is not worth advice.
#pragma once

#include "advice/hot_code.h"

enum wait_evidence {
    WAIT_FROM_SAMPLES, // they cluster after loads, so it is only likely
    WAIT_FROM_COUNTED_MISSES,
    WAIT_FROM_SIMULATED_MISSES,
};

struct memory_wait {
    bool is_waiting; // much of the loop's own time goes to that
    enum wait_evidence evidence;
    uint64_t weight; // the part of its own time that does
    uint32_t step;   // the access that has most of it, or NO_STEP
};

struct memory_wait review_memory_wait(struct review *review, const struct hot_loop *loop);
// By step, the time that the code waits for that step's access. The review owns it.
const uint64_t *review_access_waits(struct review *review, const struct hot_function *function);
enum wait_evidence review_wait_evidence(struct review *review, const struct hot_function *function);
