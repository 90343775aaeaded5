// The time in which one thread worked alone, by call. Threads that only spin do not count as
// company.
#pragma once

#include "advice/whole_run.h"

struct serial_time {
    const struct analysis *analysis;
    struct serial_sample {
        uint64_t call;
        double through_ns; // of this one and all before it
    } * samples;           // an array, by call
    double total_ns;
    double working_ns; // of all threads, alone or not
    size_t threads;    // those that worked alone for a good part of a run
};

void serial_time_init(struct serial_time *serial, struct review *review);
void serial_time_deinit(struct serial_time *serial);
// Of a call and all that it leads to, and of the call alone.
double serial_time_of(const struct serial_time *serial, call_id call);
double serial_time_self(const struct serial_time *serial, call_id call);
