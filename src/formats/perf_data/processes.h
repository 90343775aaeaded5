// Follows the processes and threads of a perf.data file, from its records alone. Each gets a row in
// the profile only once it has a sample.
#pragma once

#include "formats/perf_data/modules.h"

// One program that a pid runs.
struct recorded_program {
    uint32_t pid;
    string_id name;
    struct address_space space;
    process_id row;
    bool was_seen_to_start;
};

struct recorded_thread {
    struct recorded_program *program;
    uint32_t tid;
    string_id name;
    thread_id row;
};

struct processes {
    struct modules *modules; // set this, and zero the rest
    struct recorded_program **all;
    struct map programs; // by pid
    struct map threads;  // by tid
    struct intern_table names;
    string_id first_exec; // the name of the first program that was seen to start
    uint64_t mapping_count;
};

void processes_deinit(struct processes *processes);
// Returns false if the mappings have become too many to hold.
bool processes_apply(struct processes *processes, const struct event *event);
// Valid until the next call.
struct recorded_thread *processes_find(struct processes *processes, uint32_t pid, uint32_t tid);
thread_id processes_row(struct processes *processes, struct recorded_thread *thread);
