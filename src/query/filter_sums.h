// One pass over the rows of a filter, which is the longest part of most queries.
#pragma once

#include "query/filter.h"

// Whether each row in its range weighs 1 if its thread passes, and else 0.
bool filter_counts_by_thread_alone(const struct sample_filter *filter);
// Adds the filter_weight() of each row to `sums`, at the row's value in the column `keys`.
void filter_sum_by(const struct sample_filter *filter, const uint32_t *keys, uint64_t *sums);
