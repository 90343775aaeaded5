// Opens the perf events of a recording. There are two kinds, each on every CPU:
//
// A task event follows one thread and all that it starts. It reports mappings, forks and exits, and
// a clock beside it counts CPU time. Without privilege it takes the samples too; but it starts a
// fresh period in each new thread, so threads shorter than a period get none.
//
// A CPU event samples whatever runs, so it is fair to short threads. A BPF program or a cgroup
// narrows it to the target. For the whole machine it also reports mappings, forks and exits.
#pragma once

#include "capture/engine.h"
#include "capture/perf/access.h"
#include "capture/perf/records.h"
#include "capture/perf/ring.h"
#include "capture/perf/samplers.h"
#include "capture/perf/task_filter.h"

// Descriptors of BPF programs that take the place of samples.
struct event_programs {
    const struct task_filter *filter; // NULL where there are no marks to go by
    int timer;
    int minor_fault;
    int major_fault;
    int counted;
};

struct event_plan {
    const struct engine_request *request;
    const struct ring *rings;
    const struct task_filter *filter;      // or NULL
    const struct event_programs *programs; // or NULL
    struct perf_abilities abilities;
    bool has_cpu_timers;
    uint64_t period_ns; // 0 for no time samples
    uint32_t stack_copy_bytes;
};

// Descriptors, as arrays. A zeroed set is empty.
struct event_set {
    int *task_events;
    int *task_clocks;
    int *cpu_events;
    int *task_fault_events;
    struct sampler_set samplers;
    struct record_sources sources;
};

struct error *event_set_open(const struct event_plan *plan, struct event_set *set);
void event_set_close(struct event_set *set);
void event_set_enable(const struct event_plan *plan, const struct event_set *set, bool is_on);
// The CPU time of the tasks, and the records that found no room.
struct engine_totals event_set_read(const struct event_plan *plan, const struct event_set *set);
