// Where a part of a heap is highest within each bin of time.
#pragma once

#include "query/blocks.h"

struct crest_request {
    const struct block_choice *blocks; // its set and time range do not matter
    const bool *is_counted;            // by origin
    uint64_t start_ns;
    uint64_t bin_ns;
    size_t bins;
    size_t slab_rows; // how many blocks to put in order at a time; 0 to have it chosen
};

// A moment just after an allocation.
struct crest {
    uint64_t time_ns;
    int64_t
        level; // in bytes, above the blocks from before the first bin that are live at its start
};

// The highest of each bin, for free(). A bin without allocations has its start.
struct crest *heap_crests_find(const struct crest_request *request);

// Of ascending values, from `low` to before `high`. It has no branch that the values decide.
static inline size_t count_below(const uint64_t *values, size_t low, size_t high, uint64_t value)
{
    for (size_t count = high - low; count; count /= 2)
        low += values[low + count / 2] < value ? (count + 1) / 2 : 0;
    return low;
}
