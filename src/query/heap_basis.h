// What a total of a sampled heap rests on.
#pragma once

#include "query/analysis.h"

struct heap_basis {
    uint64_t samples;        // the recorded blocks that add to it
    uint64_t margin_percent; // how far off it may be; 0 without samples
};

// Of a metric's total, under a query that an analysis has accepted, over the stacks that `calls`
// keeps. It is zero for a heap that is not sampled.
struct heap_basis heap_basis_of(const struct profile *profile, const struct call_table *calls,
                                const struct query *query, const struct metric *metric);
// By key, for free(): the squared weights of the samples behind a count of blocks in a sampled
// heap.
struct cost *heap_basis_squares(const struct analysis *analysis, const struct grouping *grouping);
