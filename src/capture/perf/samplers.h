// Opens the perf events that sample those of `record -e`, beside the rest (events.h). Each follows
// one thread and all that it starts, on each CPU; for the whole machine, it is a CPU's own. The
// samples of event N are of series N + 1.
//
// A copy of a stack takes 64 KiB of a ring, so a burst of events overflows it. Where each event
// must count, it is therefore opened twice: one sends the stack through the CPU's second ring, and
// the other only the registers. A burst then cuts stacks, and leaves each function's own count
// exact.
#pragma once

#include "capture/engine.h"
#include "capture/perf/records.h"

struct event_plan;

// Arrays of descriptors, by event. A zeroed set is empty.
struct sampler_set {
    int *descriptors[MOST_SAMPLED_EVENTS];
    int *stack_descriptors[MOST_SAMPLED_EVENTS];
};

// Whether any is opened twice, where no BPF programs take the samples.
bool samplers_need_stack_rings(const struct engine_request *request);

// For the thread `pid`. For the whole machine, `pid` and `flags` are -1 and 0, or name a cgroup.
// It leaves out the variables of a launched command, which have no address yet. A thread that is
// gone is no error.
struct error *samplers_open(const struct event_plan *plan, int pid, unsigned long flags,
                            struct record_sources *sources, struct sampler_set *set);
// Opens those, once the command has been loaded.
struct error *samplers_open_variables(const struct event_plan *plan, struct record_sources *sources,
                                      struct sampler_set *set);
void samplers_close(struct sampler_set *set);
void samplers_enable(const struct event_plan *plan, const struct sampler_set *set, bool is_on);
// Fills `totals->counted`, but for the throttles. Needs its `cpu_ns`.
void samplers_read(const struct event_plan *plan, const struct sampler_set *set,
                   struct engine_totals *totals);
