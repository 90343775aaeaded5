// The counters of a plan at one place: a thread, a CPU, or a thread or cgroup on one CPU.
#pragma once

#include "capture/events/count_plan.h"

// What read() gives.
struct counter_reading {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

enum site_events {
    SITE_TARGET,   // all that can follow a task
    SITE_SOFTWARE, // of those, the ones that take nothing scarce
    SITE_PACKAGE,  // those of PMUs outside the cores
};

struct site_place {
    int pid; // these three as perf_event_open takes them
    int cpu;
    unsigned long flags;
    enum site_events events;
    bool inherits;
    bool starts_at_exec;
};

struct site_counter {
    int descriptor; // or -1
    int cpu;
    struct counter_reading last;
};

struct count_site {
    struct site_place place;
    struct site_counter *counters; // an array, by slot
    // A thread's counter calls itself enabled even while the thread is on a CPU where it does not
    // apply, which looks like waiting for a turn. These tell the time spent on each CPU.
    struct site_counter *clocks; // an array
};

// Returns 0, or an errno that is about the place and not about one event. Close it in either case.
int count_site_open(struct count_plan *plan, struct site_place place, struct count_site *site);
void count_site_close(struct count_site *site);
void count_site_enable(const struct count_site *site, bool is_on);
bool count_site_takes(enum site_events events, const struct event_part *part);
// Adds what is new since the last time to `sums`, which has one for each slot. There, `enabled_ns`
// is only the time in which the slot applied.
void count_site_read(const struct count_plan *plan, struct count_site *site,
                     struct counter_reading *sums);
