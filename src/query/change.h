// How much one quantity changed between two sets of runs, and how far noise could explain that.
// Any thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The chance that an interval misses, unless one is asked for.
#define CHANGE_USUAL_RISK 0.05
// What is assumed of a time where it cannot be measured, as standard deviations of it: between two
// runs, if there is just one; and between two recordings, however many runs they hold, unless they
// were made in turn.
#define CHANGE_ASSUMED_NOISE 0.035
#define CHANGE_ASSUMED_DRIFT 0.02

struct change_side {
    const double *values; // one for each run, and none negative
    size_t count;         // at least 1
    // The variance that sampling alone gives one run's value: for k samples of weight w, k times w
    // squared. A smaller spread between runs is taken for luck. 0 for what is counted exactly.
    double sampling_variance;
};

struct change_rules {
    bool is_paired; // run i of one side was made beside run i of the other; needs equal counts
    bool is_timed;  // it varies with the machine's speed, as time does and allocations do not
    double risk;    // 0 for CHANGE_USUAL_RISK
};

struct interval {
    double low;
    double high;
};

// The two intervals agree: one leaves out 0 just when the other leaves out 1.
struct change {
    double before; // the mean of a run
    double after;
    struct interval difference; // after - before
    struct interval ratio;      // after / before; `high` is INFINITY if `before` may be 0
    double p_value;             // two-sided
    bool assumes_noise;
    bool assumes_drift;
};

// By Welch's or the paired t-test, with Fieller's interval for the ratio.
struct change change_measure(struct change_side before, struct change_side after,
                             struct change_rules rules);

// INFINITY for what is new, and 1 for nothing on either side.
double change_ratio(const struct change *change);

static inline bool change_is_significant(const struct change *change)
{
    return change->difference.low > 0 || change->difference.high < 0;
}

// Whether it is both significant and a rise of more than `limit`, which is 0.05 for 5%.
static inline bool change_is_regression(const struct change *change, double limit)
{
    return change->difference.low > 0 && change_ratio(change) > 1 + limit;
}
