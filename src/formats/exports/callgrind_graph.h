// Sums the stacks of an analysis up into a call graph, as the callgrind format holds one.
#pragma once

#include "formats/callgrind/graph.h"
#include "formats/exports/export.h"

// The graph has one event, and all its strings are printable. Every call has a count of 1 or more,
// as tools take one without for a self cost.
struct summed_graph {
    struct call_graph graph;
    bool has_recursion; // a call of a function that is on the stack already has no cost
    bool has_counts;    // some come from the recording
    bool has_uncounted; // some stand at 1 for want of one
    bool has_inexact;   // some are estimates or lower bounds
    bool has_no_caller; // some come from [no caller], for want of the real one
};

// The analysis' total must be at most GRAPH_MOST_COST. Deinit the graph.
struct summed_graph summed_graph_make(const struct analysis *analysis,
                                      const struct export_options *options);
