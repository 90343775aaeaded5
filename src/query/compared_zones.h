// The zones and frames of a comparison, matched by name. Times are in nanoseconds, whatever the
// metric. It borrows the comparison.
#pragma once

#include "query/comparison.h"

// The last three are of one call, and unknown if a run has no call that ended.
enum zone_figure {
    ZONE_TOTAL,
    ZONE_SELF,
    ZONE_CALLS,
    ZONE_MEAN,
    ZONE_MEDIAN,
    ZONE_P99,
    ZONE_FIGURE_COUNT
};

struct compared_zone {
    const char *name;
    enum presence presence;
    struct compared figures[ZONE_FIGURE_COUNT];
};

struct compared_zones {
    struct compared_zone *zones; // an array, by how much their self time changed, most first
    bool has_frames;             // in every run
    struct compared_zone frames; // of the process that has most; they have no self time
};

void compared_zones_init(struct compared_zones *zones, const struct comparison *comparison);
void compared_zones_deinit(struct compared_zones *zones);
// "total", "self", "calls", "mean", "median" or "p99".
const char *zone_figure_name(enum zone_figure figure);
