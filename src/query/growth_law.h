// Which laws of growth explain some costs, given their errors, a fixed cost and jumps. Any thread.
#pragma once

#include "query/comparison.h"

// Each law with a logarithm follows the one without.
enum growth_law {
    GROWTH_UNKNOWN,
    GROWTH_CONSTANT,
    GROWTH_LOG,
    GROWTH_LINEAR,
    GROWTH_LINEAR_LOG,
    GROWTH_SQUARE,
    GROWTH_CUBE,
    GROWTH_LAW_COUNT
};

enum { GROWTH_FEWEST_SIZES = 3 };

struct law_point {
    double size;
    double cost;       // above 0
    double error;      // its standard deviation, as a share of it
    bool leaves_cache; // the problem outgrew one since the point before
};

struct law_choice {
    // The one law that fits, or the simpler of two that differ by a logarithm. Else unknown.
    enum growth_law law;
    unsigned fitting;  // a bit for each law that the costs do not rule out
    double fixed_cost; // that `law` needs beside it
    // By point: by what factor the cost rose beyond the law, or without one, that of an element. 0
    // unless that is large and sure.
    double jumps[COMPARISON_MAX_SIDES];
};

// The sizes rise.
void growth_law_choose(struct law_choice *choice, const struct law_point *points, size_t count);
// "1", "log n", "n", "n log n", "n²" or "n³"; NULL if it is unknown.
const char *growth_law_name(enum growth_law law);
