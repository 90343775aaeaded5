// The metrics that a call graph offers: its events, and weighted sums of them.
#pragma once

#include "formats/callgrind/graph.h"

struct graph_metric {
    const char *name;                    // borrowed from the graph, or static
    uint64_t factors[GRAPH_MOST_EVENTS]; // by event
    uint64_t total;
    const char *synonym; // such as the hardware event that it is as it stands; may be NULL
    enum counting_unit unit;
};

enum metric_choice {
    METRICS_OF_FILE,     // its own names, and then the hardware's for the three that matter most
    METRICS_AS_HARDWARE, // Valgrind's events, under the names of the hardware events only
};

// An array. Whatever lacks one of its events, or would exceed GRAPH_MOST_COST, is left out.
struct graph_metric *graph_metrics(const struct call_graph *graph, enum metric_choice choice);
// The hardware events that Valgrind has a model of. NULL after the last.
const char *graph_hardware_name(size_t number);
// By row, for free().
uint64_t *graph_metric_costs(const struct call_graph *graph, const struct graph_metric *metric);
