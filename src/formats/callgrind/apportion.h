// Makes stacks of a call graph, which has none. Three things stay exact: each self cost, the cost
// of each call between groups (cycles.h), and so the total of each function that is in no cycle.
// What the graph does not say is how a function's cost divides for each of its callers: that is
// taken to be alike for all. One thread at a time.
#pragma once

#include "formats/callgrind/cycles.h"
#include "model/stack_builder.h"

// All borrowed.
struct apportioning {
    const struct call_graph *graph;
    const struct graph_groups *groups;
    const frame_id *frames;   // by place; the first stands for the unknown calls inside a cycle
    const thread_id *threads; // by the graph's thread
    struct stack_builder *builder;
};

// Adds the rows of one event to `series`, at time 0. `costs` is by row, and the self costs in it
// must add up to no more than GRAPH_MOST_COST. Time and memory are linear in the graph: where that
// would take more, the lightest stacks are truncated.
void apportion_costs(const struct apportioning *job, const uint64_t *costs, struct series *series);
