// For heap_chart.c: where a heap is highest within each bin of time.
#pragma once

#include "query/heap_chart.h"

// A moment just after an allocation.
struct crest {
    uint64_t time_ns;
    int64_t level; // in bytes, from an unknown base that is the same for all
};

// The highest of each bin, for free(). A bin without allocations has its start.
struct crest *heap_crests_find(const struct heap_sites *sites,
                               const struct heap_chart_request *request);

// Of ascending values, from `low` to before `high`. It has no branch that the values decide.
static inline size_t count_below(const uint64_t *values, size_t low, size_t high, uint64_t value)
{
    for (size_t count = high - low; count; count /= 2)
        low += values[low + count / 2] < value ? (count + 1) / 2 : 0;
    return low;
}
