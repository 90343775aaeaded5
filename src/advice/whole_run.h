// What the rules about a whole recording share, and those rules. The review owns all of it.
// Weights are those of `review->time`.
#pragma once

#include "advice/charges.h"
#include "base/quantity.h"

struct whole_run {
    struct role *roles;     // by site
    struct charges charges; // of `review->time`; empty without that
    // The time in a kernel that gives no samples. 0 for a part of a recording, where it is unknown.
    double hidden;
    double in_callers;  // the kernel's time, where it is sampled as the user code that entered it
    double explained;   // of the kernel's time, by the advice so far
    double elapsed_ns;  // of the query's range
    size_t runs;        // that it is of
    size_t ranks;       // that the filters admit; at least 1
    uint64_t cores;     // that the program may use
    double sample;      // what one weighs
    double ns_per_unit; // 0 where weights are no time
};

// Sets `whole_run` and `total` of the review.
void whole_run_begin(struct review *review);
// As charges_init(), and mends what only the machine code tells.
void whole_charge(struct review *review, const struct analysis *analysis, struct charges *charges);
void whole_run_free(struct whole_run *whole);

// Sets the basis and the saving of advice that could at most shorten the run by `saved_ns`. That
// is a sum over all ranks, which run side by side.
void whole_weigh_elapsed(struct review *review, double saved_ns, struct advice *advice);
struct quantity whole_share(struct review *review, double weight);
// Whether there is enough of it to speak of.
bool whole_matters(struct review *review, double weight);
// The kernel's part of a charge, as far as it was sampled.
double whole_kernel_of(const struct whole_run *whole, const struct charge *charge);
// The part of the hidden time that goes with samples in the functions that make system calls.
double whole_hidden_behind(struct review *review, uint64_t gate);
// The largest saving that a rule has named so far.
double whole_saving_of(const struct review *review, const char *rule);

// These are of a call of the user's, or else of the whole program for 0.
struct advice_place whole_place(const struct review *review, const struct analysis *analysis,
                                call_id payer);
const char *whole_name(const struct review *review, const struct analysis *analysis, call_id payer);

// The command that records the same target with a preset, for free(); NULL if that is not known.
char *whole_command(const struct review *review, const char *preset);
// The same for a system trace, unless this is one.
char *whole_trace_command(const struct review *review);
// Whether it has system calls, which takes privilege too.
bool whole_is_system_trace(const struct review *review);

// Whether threads queued for so much of their work that the machine had no cores to spare.
static inline bool whole_was_crowded(const struct run *run)
{
    return run->queued_ns > run->cpu_ns / 2;
}

// Rules look at every so manyth row of a long series, which bounds their time. It is odd, so as not
// to keep step with threads that take turns.
static inline size_t whole_stride(size_t count)
{
    enum { MOST_ROWS = 10000 };
    return count / MOST_ROWS | 1;
}

// Loops make their events in a fixed order, so of each stride of those a row is drawn by chance.
static inline size_t whole_draw(size_t start, size_t stride)
{
    return start + (start * 0x9e3779b97f4a7c15U >> 32) % stride;
}
