// The stacks of a thread as boxes along the time axis. A call is one box for as long as the stacks
// that follow each other share it.
#pragma once

#include "formats/exports/excerpt.h"

struct flame_box {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t weight;
    uint32_t node; // of the excerpt's tree. One box of node 0 holds all others
};

// Set the first member. The pointers are arrays.
struct flame_chart {
    struct excerpt *excerpt;
    struct flame_box *boxes; // by start, and the outer first
    size_t *open;            // rows of `boxes`, the innermost last
    bool *is_open;           // by node
    uint32_t *climb;
};

// Replaces the boxes by those of a thread.
void flame_chart_draw(struct flame_chart *chart, thread_id thread);
void flame_chart_deinit(struct flame_chart *chart);
