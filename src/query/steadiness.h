// How well the runs of a recording agree on their elapsed time, and what disturbed them.
// Any thread.
#pragma once

#include "base/statistics.h"
#include "query/analysis.h"

// Runs are too noisy if they could not show a change of this much.
#define STEADINESS_WANTED_RESOLUTION 0.05

// Of one quantity over the runs.
struct run_spread {
    struct moments moments;
    double margin; // half the width of the mean's 95% interval; INFINITY for one run
    double min;
    double max;
};

enum steadiness_verdict { STEADINESS_UNKNOWN, STEADINESS_STEADY, STEADINESS_NOISY };

// Shares and changes are fractions of the elapsed time. A disturbance is 0 unless it is notable.
struct steadiness {
    enum steadiness_verdict verdict; // unknown for fewer than three runs
    struct run_spread elapsed;
    struct run_spread cpu;
    double variation; // the standard deviation
    // The smallest change that would be significant between two such recordings, and how many runs
    // would bring that down to what is wanted.
    double resolution;
    size_t needed_runs;

    double cold_excess; // how much longer the first run took than the others
    double drift;       // from the first run to the last, along a line
    bool *is_outlier;   // by run
    size_t outlier_count;
    double queued_share; // in which it was ready to run, and other work had its CPU
    double stolen_share;
};

struct run_spread steadiness_spread(const double *values, size_t count);
void steadiness_init(struct steadiness *steadiness, const struct profile *profile);
void steadiness_deinit(struct steadiness *steadiness);

// What the query leaves of each run, whichever of them it picks, for free().
uint64_t *steadiness_weigh_runs(const struct analysis *analysis);
