// Loads and attaches the parts of bpf/tracer.bpf.c that a preset needs. They go away with their
// descriptors, even if we are killed.
#pragma once

#include "abi/tracer.h"
#include "capture/perf/events.h"

// A zeroed one is closed.
struct programs {
    struct tracer_bpf *skeleton;
    struct task_filter *filter; // NULL for the whole machine, or a cgroup
    struct bpf_link **links;
    size_t ring_bytes;
    struct engine_spares *spares; // where they go when they are closed, or NULL
    uint64_t earlier_skipped;     // while other engines had it
};

// Close them after an error too.
struct error *programs_open(const struct engine_request *request, struct programs *programs);
void programs_close(struct programs *programs);
// For spare ones; both may be NULL.
void programs_unload(struct tracer_bpf *skeleton, struct bpf_link **links);

// Those that perf events must run.
struct event_programs programs_for_events(const struct programs *programs);
int programs_ring(const struct programs *programs);
struct rule_table *programs_rule_table(const struct programs *programs);
void programs_set_on(struct programs *programs, bool is_on);
// Records that found no room.
uint64_t programs_count_lost(const struct programs *programs);
// Those of them that were samples of a series.
uint64_t programs_count_lost_samples(const struct programs *programs, size_t series);
// Events for which the kernel did not run a program, as it was running on that CPU already.
uint64_t programs_count_skipped(const struct programs *programs);
// Where their machine code lies; empty if the kernel hides that.
struct address_space programs_find_code(const struct programs *programs);
// An array, of every thread of the target.
struct tracer_listed *programs_list_threads(const struct programs *programs);
