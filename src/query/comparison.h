// Two or more analyses side by side: the total and each function, run by run, and how they changed
// from the first recording to the last. All values are of one run, in the comparison's `unit`. It
// borrows the analyses. Once made, any number of threads may read it.
#pragma once

#include "query/change.h"
#include "query/function_match.h"

enum { COMPARISON_MAX_SIDES = 256 };

// About the longest that a thread is kept from a CPU at once.
#define COMPARISON_TIME_SLICE_NS 4e6

// One recording.
struct compared_side {
    const struct analysis *analysis;
    size_t run_count;
    size_t first_run; // its place among the values of a measure
    // A weight of its analysis times this is in the unit: samples count as the time they stand for.
    // Divide by `run_count` too for the mean of a run.
    double unit_per_weight;
    double sample_size;    // in the unit; 0 where every event was counted
    double whole;          // the mean of a run without filters
    double whole_variance; // what sampling gives that; negative if it is as for any other count
    double queued_share;   // of its elapsed time, in which other work kept it from a CPU
    uint64_t pairing;
};

// One quantity in every run of every recording. Both pointers are owned, and NULL if it is unknown.
struct measure {
    double *values;             // by side, then run
    double *sampling_variances; // by side, as in a `struct change_side`
    bool is_timed;
    bool is_sampled;     // by the sides' `sample_size`
    bool is_estimate;    // it was scaled up from a part
    bool is_wall;        // it goes on while a thread waits for a CPU
    double sample_scale; // its own samples weigh this part of that size
};

enum finding {
    FINDING_SAME,  // counted exactly, and equal
    FINDING_NOISE, // its interval holds 0
    FINDING_MAYBE, // it does not, but among so many rows some do so by chance
    FINDING_ROSE,
    FINDING_FELL,
};

// A measure, and its change from the first recording to the last.
struct compared {
    struct measure measure;
    struct change change;
    size_t rival_count;      // the rows that were tested together, of which it is one
    double adjusted_p_value; // for those
    enum finding finding;
};

enum presence { PRESENT_IN_BOTH, PRESENT_NEW, PRESENT_GONE };

struct compared_function {
    uint32_t key;
    const struct matched_function *function;
    struct compared self;
    struct compared total;
    enum presence presence; // new and gone only if that is no luck of the samples
    // It is gone or new, and this caller's own cost changed the other way by about as much, as when
    // code without debug info is inlined or no longer. Else NULL.
    const struct matched_function *traded_with;
};

struct comparison {
    struct compared_side *sides; // an array
    size_t run_count;            // of all sides
    struct function_match match;
    enum metric_unit unit;
    bool counts_samples; // and not what they stand for, so the sampling rates matter
    bool is_timed;       // the metric varies with the machine's speed
    double risk;
    bool is_paired; // the first and last recording, run by run
    // Stretches of runs hold the same work. Only the user can know, so it is the caller's to set.
    bool has_same_work;

    struct compared total; // of the metric
    // Known only if all are whole runs of launched commands, and the query narrows nothing.
    struct compared elapsed;
    struct compared cpu;

    // An array of those with any weight, by how much their own cost changed, most first.
    struct compared_function *functions;
    uint32_t *row_of_key; // in `functions`, or MATCH_ABSENT
    // The function whose own cost explains most of a change, or NULL if none stands out.
    const struct compared_function *culprit;
    // The innermost one whose total holds most of it, where that tells more: the change is spread
    // over what it calls, or the culprit is a library's. Else NULL.
    const struct compared_function *carrier;
    bool shifts_alike; // the total time changed, and all functions by much the same factor
};

// `risk` is the chance that an interval misses; 0 for the usual. It fails if the metrics cannot be
// compared. Deinit it after an error too.
struct error *comparison_init(struct comparison *comparison, const struct analysis *const *analyses,
                              size_t count, double risk);
void comparison_deinit(struct comparison *comparison);

// "same", "noise", "maybe", "rose" or "fell".
const char *finding_name(enum finding finding);

static inline bool finding_is_sure(enum finding finding)
{
    return finding == FINDING_ROSE || finding == FINDING_FELL;
}

static inline double compared_difference(const struct compared *compared)
{
    return compared->change.after - compared->change.before;
}

// The mean of a side's runs, and its interval by itself.
double comparison_mean(const struct comparison *comparison, const struct measure *measure,
                       size_t side);
struct interval comparison_bounds(const struct comparison *comparison,
                                  const struct measure *measure, size_t side);
// How many samples it rests on; INFINITY if it was counted, and is not 0.
double comparison_samples(const struct comparison *comparison, const struct measure *measure,
                          size_t side);
// Whether two recordings were made in turn, and are compared run by run.
bool comparison_pairs(const struct comparison *comparison, size_t from, size_t to);
// Between any two recordings.
struct change comparison_change(const struct comparison *comparison, const struct measure *measure,
                                size_t from, size_t to);

// For those that compare further things, such as the paths of a flame graph.

// The analysis of one run of a side, with the side's own table of calls. It must not move.
struct compared_run {
    const struct analysis *analysis;
    struct query query;
    struct analysis own;
};

// `run` counts from 0.
void compared_run_init(struct compared_run *one, const struct comparison *comparison, size_t side,
                       size_t run);
void compared_run_deinit(struct compared_run *one);

// Makes room for values, which are all 0.
void measure_init(struct measure *measure, const struct comparison *comparison, bool is_timed);
// For values that are weights of the metric, in the unit: fills in all but them.
void measure_finish_weights(struct measure *measure, const struct comparison *comparison);
// Leaves it unknown.
void measure_deinit(struct measure *measure);
// Fills in the changes and findings of rows that are looked at together, from their measures.
void comparison_judge(const struct comparison *comparison, struct compared *const *rows,
                      size_t count);
// The same for one that is looked at alone.
void comparison_judge_one(const struct comparison *comparison, struct compared *row);
// From its change and its adjusted p-value.
enum finding compared_finding(const struct compared *row, double risk);
// Of a row that was judged.
enum presence compared_presence(const struct compared *compared);
