// The totals of heaps as the rows of a table.
#pragma once

#include "views/table.h"

void heap_rows_begin(struct table *table);
// Adds the row of a heap, within the query of the analysis, and returns its totals.
struct heap_totals heap_rows_add(struct table *table, const struct analysis *analysis,
                                 const struct heap *heap);
