// The frames of some processes over time, a bar for each cell of a window. It borrows the profile.
#pragma once

#include "query/timeline.h"

struct frame_chart {
    const struct lap *laps;
    uint32_t *rows; // an array of the laps that it has, in order
    size_t process_count;
    uint64_t median_ns;
    uint32_t slowest; // a row, if there are any
};

// The frames that start in one cell.
struct frame_bar {
    uint32_t slowest; // a row
    uint32_t count;
    uint64_t start_ns; // of the first
    uint64_t end_ns;   // of the last to end
    uint64_t total_ns;
};

// `threads` has a flag for each: whether the frames that it ends count.
void frame_chart_init(struct frame_chart *chart, const struct profile *profile,
                      const bool *threads);
void frame_chart_deinit(struct frame_chart *chart);
// How many of its frames come before a row.
size_t frame_chart_count_before(const struct frame_chart *chart, size_t row);
// An array of the bars that touch a window.
struct frame_bar *frame_chart_bars(const struct frame_chart *chart, struct window window);
