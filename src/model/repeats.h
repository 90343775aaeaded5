// The runs of a recording. One made with --repeat has several, laid end to end on its time axis;
// any other profile is one run. No thread belongs to two of them.
#pragma once

#include "model/ids.h"
#include "model/run.h"

enum { REPEATS_MAX_COUNT = 10000 };

struct repeat {
    // All of its events lie from `start_ns` to before `end_ns`, which takes in a little of the
    // recorder's own start and finish.
    uint64_t start_ns;
    uint64_t end_ns;
    // Its rows of two tables: from the first to before the end.
    thread_id first_thread;
    thread_id end_thread;
    size_t first_call_count;
    size_t end_call_count;

    uint64_t elapsed_ns; // from exec to exit if `is_timed`; else the time recorded, or 0
    bool is_timed;
    // As in struct run; 0 where unknown.
    uint64_t cpu_ns;
    uint64_t kernel_ns;
    uint64_t queued_ns;
    uint64_t stolen_ns; // from all CPUs together, in steps of 10 ms
    uint64_t lost;
    uint64_t started_unix_ns;
    struct ending ending;
};

// The run at which a repetition stopped. None of its events are in the profile.
struct left_out_run {
    bool exists;
    struct ending ending;
    bool is_full; // it reached the limit of events
    bool was_paused;
};

struct profile;

// At least 1.
size_t repeats_count(const struct profile *profile);
// `index` counts from 0, where --run counts from 1.
struct repeat repeats_get(const struct profile *profile, size_t index);
// What the facts of a single run say: all but its place in the tables.
struct repeat repeat_of_run(const struct run *run);
// The share of the elapsed time in which other work kept the runs from a CPU.
double repeats_queued_share(const struct profile *profile);
