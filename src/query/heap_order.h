// The allocations that a query lets through, numbered from 0 in order of time, with the depth of
// each one's stack. It borrows the sites. Once made, any number of threads may read it.
#pragma once

#include "query/heap_sites.h"

// The most that a number or a step may be. No recording has more allocations.
#define HEAP_ORDER_MOST (UINT64_C(1) << 48)

struct heap_order {
    const struct heap_sites *sites;
    uint64_t *before; // an array by group of the rows in the time range: the allocations before it
    uint64_t count;
};

void heap_order_init(struct heap_order *order, const struct heap_sites *sites);
void heap_order_deinit(struct heap_order *order);
// False if the block in `row` is not among them.
bool heap_order_number(const struct heap_order *order, size_t row, uint64_t *number);
// The row of the first allocation that is nearest to `depth`, of the `count` from `first` on.
// There must be one.
size_t heap_order_pick(const struct heap_order *order, uint64_t first, uint64_t count,
                       uint32_t depth);

struct depth_request {
    uint64_t first;
    uint64_t step; // allocations in a column
    size_t columns;
    size_t most_levels; // further depths share one
    size_t most_sites;
};

struct depth_column {
    uint64_t time_ns; // of its first allocation
    uint64_t bytes;   // as recorded
};

// The allocations of one column and one level.
struct depth_cell {
    uint32_t column;
    uint32_t depth; // the deepest of them
    uint32_t layer; // that most of them have: a place in `sites`, or the next for all others
    uint64_t count;
};

// All are arrays.
struct depth_chart {
    uint32_t *sites;  // the most frequent in these columns, in that order
    uint64_t *counts; // by layer
    struct depth_column *columns;
    struct depth_cell *cells; // by column, then by depth
    uint32_t deepest;
    uint32_t level_depths; // how many depths share a level, from depth 1 on
};

struct depth_chart heap_order_chart(const struct heap_order *order,
                                    const struct depth_request *request);
void depth_chart_deinit(struct depth_chart *chart);
