// How the time of the whole, of each effort and of each function falls as runs get more workers.
// A worker is a rank, or a busy thread where the runs differ in those. It borrows the comparison.
// Once made, any number of threads may read it.
#pragma once

#include "query/comparison.h"

enum scaling_law {
    SCALING_STRONG, // the same problem, so twice the workers should take half the time
    SCALING_WEAK,   // the same problem for each worker, so the time should stay
};

enum scaled_kind { SCALED_ELAPSED, SCALED_EFFORT, SCALED_FUNCTION };

struct scaled {
    enum scaled_kind kind;
    const char *name;
    const struct matched_function *function; // NULL for the rest, and for an MPI call
    double *times_ns; // by recording: of the mean worker in the mean run. Owned
    double lost_ns;   // in the largest run, against the ideal
};

struct scaling_run {
    uint64_t size;    // in workers
    double sample_ns; // what one sample adds to a time
    bool is_crowded;  // it ran on fewer CPUs than it had workers
};

struct scaling {
    enum scaling_law law;
    bool counts_ranks;
    size_t missing_ranks;     // in all runs together
    struct scaling_run *runs; // an array, by recording
    size_t smallest;          // of those: the base of all ratios
    size_t largest;
    // An array: by kind, and functions by the time lost. A function has its own time, and an MPI
    // call all that is spent inside it.
    struct scaled *rows;
    struct intern_table names;
};

// Deinit it after an error too.
struct error *scaling_init(struct scaling *scaling, const struct comparison *comparison,
                           enum scaling_law law);
void scaling_deinit(struct scaling *scaling);

// All are NAN where either time is 0.
struct scaling_point {
    double speedup; // under the weak law, scaled by the growth of the problem
    double efficiency;
    double margin; // of both from sampling, as a share of them, at 95%; NAN for elapsed time
};

struct scaling_point scaling_point(const struct scaling *scaling, const struct scaled *row,
                                   size_t side);
