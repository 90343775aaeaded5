// When threads were on a CPU: counts of samples, or of the events that they stand for, in equal
// stretches of time.
#pragma once

#include "query/filter.h"
#include "query/index.h"

// The threads with one tid, or the processes with one pid: an exec changes neither.
struct task_group {
    uint32_t id;
    thread_id heaviest; // whose names stand for the group
    uint64_t samples;
};

struct task_groups {
    struct task_group *groups; // an array, heaviest first; those without samples are left out
    uint32_t *of_thread;       // 1 + the row in `groups`, or 0
};

// `counts` is by thread.
struct task_groups task_groups_make(const struct profile *profile, const uint64_t *counts,
                                    bool by_process);
void task_groups_deinit(struct task_groups *groups);
// By thread, for free().
uint64_t *activity_count_by_thread(const struct profile *profile,
                                   const struct sample_filter *filter);

struct activity_bin {
    uint64_t user;
    uint64_t kernel;
};

struct activity {
    uint64_t start_ns;
    uint64_t bin_ns; // whole periods, so that a busy thread fills every bin alike
    size_t bin_count;
    struct activity_bin *bins; // lane after lane; for free()
};

struct activity_request {
    const struct series *series;
    uint64_t from_ns;
    uint64_t to_ns;
    size_t most_bins;
    const uint32_t *lane_of_thread;
    size_t lane_count;
};

struct activity activity_make(const struct profile_index *index,
                              const struct activity_request *request);
