// The few numbers that describe a heap.
#pragma once

#include "query/blocks.h"
#include "query/call_table.h"

struct heap_totals {
    struct block_sum allocated;
    struct block_sum short_lived;
    struct block_sum leaked;
    uint64_t frees;        // of the blocks of the time range, whenever they came
    uint64_t unseen_frees; // not among those
    uint64_t peak_bytes;
    uint64_t peak_ns;
};

// Of the blocks that pass the choice's filters, and whose stacks `calls` keeps. It changes the
// choice's set.
struct heap_totals heap_totals_make(struct block_choice *choice, const struct call_table *calls);
