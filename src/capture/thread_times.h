// The scheduler's sums for a thread since it began, as its `schedstat` file gives them. They are
// exact while it is off its CPU; else its CPU time may lag by a kernel's tick.
#pragma once

#include <stdint.h>
#include <stdlib.h>

struct thread_times {
    uint64_t cpu_ns;
    uint64_t queued_ns; // ready to run while every CPU that it may use was taken, in ended waits
    uint64_t turns;     // how often it has been given a CPU
};

static inline struct thread_times thread_times_parse(const char *schedstat)
{
    struct thread_times times;
    char *next;
    times.cpu_ns = strtoull(schedstat, &next, 10);
    times.queued_ns = strtoull(next, &next, 10);
    times.turns = strtoull(next, NULL, 10);
    return times;
}
