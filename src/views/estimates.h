// The figures of a heap in words, which are those of an estimate if the heap is sampled.
#pragma once

#include "base/quantity.h"
#include "query/analysis.h"

// "about ", or nothing.
const char *estimates_about(const struct heap *heap);
// A count as text shows it.
uint64_t estimates_round(const struct heap *heap, uint64_t count);
struct quantity estimates_count(const struct heap *heap, uint64_t count, const char *noun);

// The most that a sampled heap is likely to hold of a kind of which no sample was taken.
struct quantity estimates_most_missed(const struct heap *heap);

// " (30 samples, ±37%)", or nothing: what the total of a metric rests on under a query.
struct quantity estimates_basis(const struct analysis *analysis, const char *metric);
// The same for all of malloc's heap.
struct quantity estimates_whole_basis(const struct profile_index *index, const char *metric);
