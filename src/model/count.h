// How often an event happened in some stretch, and how much of that stretch a counter saw.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A zeroed count is an exact 0, of a target that did not run.
struct count {
    uint64_t value;      // already scaled up to all of `wanted_ns`
    uint64_t wanted_ns;  // how long the event was to be counted
    uint64_t counted_ns; // how long it had a counter: less where events took turns
    bool is_unknown;     // it could not be counted, or never got its turn; `value` means nothing
};

static inline bool count_is_scaled(struct count count)
{
    return !count.is_unknown && count.counted_ns < count.wanted_ns;
}

// Adds that of another CPU, PMU or stretch. One that never got its turn is taken to have had the
// rate of the others, and shows in `counted_ns`.
void count_add(struct count *sum, struct count other);
// From what a counter read while it had its turns.
struct count count_scale(uint64_t raw_value, uint64_t wanted_ns, uint64_t counted_ns);
