// The order of the rows of a tree that is being browsed. For browse.c.
#pragma once

#include "query/browse.h"
#include "query/tree.h"

// The rows of one level, and how they are to stand.
struct browse_sorting {
    const struct browse *browse;
    enum browse_order order;
    const struct branch *parent; // NULL at the top
};

// Of two branches, for qsort_r() with a sorting.
int browse_compare_rows(const void *left, const void *right, void *context);
// The array may move.
void browse_sort_rows(struct browse_sorting *sorting, struct branch **branches);
