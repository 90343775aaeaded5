// The split of a job's time from moment to moment, as running sums on a fine grid, so that a window
// costs one subtraction for each bar. Once made, any number of threads may read it.
#pragma once

#include "query/effort_spans.h"

struct effort_times {
    uint64_t ns[EFFORT_COUNT];
};

struct effort_chart {
    uint64_t step_ns; // whole periods, so that a busy thread fills every step alike
    size_t step_count;
    struct effort_times *before; // by step, and one more
};

// What lies after `end_ns` is left out.
void effort_chart_init(struct effort_chart *chart, const struct effort_spans *spans,
                       uint64_t end_ns);
void effort_chart_deinit(struct effort_chart *chart);
// The time in the steps from `first` to before `end`, which may lie past the last.
struct effort_times effort_chart_sum(const struct effort_chart *chart, uint64_t first,
                                     uint64_t end);
