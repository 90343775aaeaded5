// The statistics of a set of durations.
#pragma once

#include <stddef.h>
#include <stdint.h>

// What a set that is empty has for each of its times.
#define SPREAD_UNKNOWN UINT64_MAX

struct spread {
    uint64_t count;
    uint64_t mean_ns;
    uint64_t min_ns;
    uint64_t median_ns;
    uint64_t p99_ns;
    uint64_t max_ns;
    uint64_t deviation_ns; // the standard deviation of the set itself
};

// Both reorder the durations, in linear time.
struct spread spread_of(uint64_t *durations_ns, size_t count);
// The shortest that at least `percent` of them do not exceed. There must be some.
uint64_t spread_percentile(uint64_t *durations_ns, size_t count, unsigned percent);
