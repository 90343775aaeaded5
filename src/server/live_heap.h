// The figures of a malloc trace while it is written. The reader enters every block in the heaps;
// this counts the new ones, and then frees all that no later event can refer to. One thread at a
// time.
#pragma once

#include "server/live_weights.h"

// Of malloc's heap; estimates if that is sampled. It starts zeroed.
struct live_heap {
    size_t counted; // rows
    uint64_t allocations;
    uint64_t bytes;
};

// Adds the bytes of each new block to `weights`. Afterwards the heaps'
// totals hold, but their columns serve only the reader.
void live_heap_catch_up(struct live_heap *live, struct profile *profile,
                        struct live_weights *weights);
