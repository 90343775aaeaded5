// The time in which one thread worked alone, by call. Threads that only spin do not count as
// company.
#pragma once

#include "advice/whole_run.h"

struct serial_time {
    const struct analysis *analysis;
    double *before_ns; // by call: that of all rows before it
    double total_ns;
    double working_ns; // of all threads, alone or not
    size_t threads;    // those that worked alone for a good part of `total_ns`
};

void serial_time_init(struct serial_time *serial, struct review *review);
void serial_time_deinit(struct serial_time *serial);

static inline double serial_time_of(const struct serial_time *serial, call_id call)
{
    return serial->before_ns[serial->analysis->calls->end[call]] - serial->before_ns[call];
}

static inline double serial_time_self(const struct serial_time *serial, call_id call)
{
    return serial->before_ns[call + 1] - serial->before_ns[call];
}
