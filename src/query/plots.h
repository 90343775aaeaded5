// The values of a program's counters, laid out so that the extremes of each cell of a window are
// found without reading most of them. Once made, any number of threads may read them.
#pragma once

#include "query/timeline.h"

struct extremes {
    double least;
    double most;
};

// One counter in one process. Values that are not finite are left out.
struct plot {
    mark_name_id name;
    thread_id thread; // that gave its first value
    struct extremes whole;
    // Arrays.
    struct plot_point {
        uint64_t time_ns;
        double value;
    } * points;
    struct extremes *blocks; // of equal runs of points
};

// The values in one cell.
struct plot_cell {
    uint64_t time_ns; // of the last
    size_t count;
    double last;
    struct extremes extremes;
};

// An array, in order of first value.
struct plot *plots_make(const struct profile *profile);
void plots_free(struct plot **plots);
// An array of the cells of a window that have values, with the nearest value on each side of it.
struct plot_cell *plot_cells(const struct plot *plot, struct window window);
