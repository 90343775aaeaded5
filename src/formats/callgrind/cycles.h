// Gathers the functions of a call graph into groups that have no cycle between them: a group is
// one function, or all that call each other in a circle.
#pragma once

#include "formats/callgrind/graph.h"

// The rows of group `g` are `rows[first[g]]` up to `rows[first[g + 1]]`.
struct row_lists {
    uint32_t *first;
    uint32_t *rows;
};

// Groups count from 1, and one calls only those with a lower number. Every pointer is owned.
struct graph_groups {
    uint32_t count; // one more than the highest
    uint32_t *of_function;
    struct row_lists own;      // self costs, and calls of other groups
    struct row_lists incoming; // calls from other groups
};

// The graph must have rows.
struct graph_groups graph_groups_make(const struct call_graph *graph);
void graph_groups_deinit(struct graph_groups *groups);
