// The clock that code inside the target stamps its records with: the cycle counter where that is
// one clock for all CPUs, and else CLOCK_MONOTONIC. Any thread may call.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A moment on both that clock and ours.
struct anchor {
    uint64_t stamp;
    uint64_t time_ns;
};

bool stamps_can_be_cycles(void);
// All that was written before is seen after.
struct anchor stamps_read(bool are_cycles);

static inline double stamps_ns_each(struct anchor first, struct anchor last)
{
    return last.stamp > first.stamp
               ? (double)(last.time_ns - first.time_ns) / (double)(last.stamp - first.stamp)
               : 0;
}
