// The system call, what this user may do with it, and what would let them do more.
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/error.h"

// A disabled software event on our clock that anyone with perf events may open.
struct perf_event_attr perf_base_attributes(uint64_t config);
// Returns a descriptor, or -1 with errno set.
int perf_open(const struct perf_event_attr *attributes, int pid, int cpu, unsigned long flags);
// The same, in the group that the descriptor `leader` leads.
int perf_open_in_group(const struct perf_event_attr *attributes, int pid, int cpu, int leader,
                       unsigned long flags);

struct perf_abilities {
    bool sees_kernel;
    bool has_cpu_wide_events;
    bool has_build_ids; // Linux 5.12
    bool can_remove_on_exec;
    bool has_lost_counts; // Linux 6.0
};

// Tries each on `cpu`, with events that are never turned on.
struct perf_abilities perf_probe(uint32_t cpu);
// NULL unless even the plainest event is forbidden.
struct error *perf_check_allowed(void);
// Why perf_event_open gave `number`, and the command that would help.
struct error *perf_explain_refusal(int number);
// For a user without `has_cpu_wide_events`.
struct error *perf_explain_machine_refusal(void);
