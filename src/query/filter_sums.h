// One pass over the rows of a filter, which is the longest part of most queries.
#pragma once

#include "query/filter.h"

// Adds the filter_weight() of each row to `sums`, at the row's value in the column `keys`.
void filter_sum_by(const struct sample_filter *filter, const uint32_t *keys, uint64_t *sums);
