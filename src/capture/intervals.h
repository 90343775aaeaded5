// Reads counters at intervals into a profile's readings, beside any engine. One thread. Each
// function but the first does nothing with NULL.
#pragma once

#include "capture/events/named_event.h"
#include "capture/target.h"
#include "capture/tasks.h"

enum interval_lanes { LANES_USUAL, LANES_PER_THREAD, LANES_PER_CPU };

struct interval_options {
    uint64_t interval_ns;
    enum interval_lanes lanes;
};

// All is borrowed for as long as the counters are open.
struct interval_request {
    const struct target *target;
    struct interval_options options;
    const struct named_event *events; // an array
    char *const *formulas;            // an array: an error if they do not fit the events
    bool starts_at_exec;
    struct tasks *tasks;
};

struct intervals;

// Enters the events and the settings in `profile`, which it borrows.
struct error *intervals_open(const struct interval_request *request, struct profile *profile,
                             struct intervals **intervals);
void intervals_close(struct intervals *intervals);

// Times are since the start of the recording.

void intervals_start(struct intervals *intervals, uint64_t time_ns);
// Turns the counters off. Reading them can then wait until the last threads are known by name.
void intervals_freeze(struct intervals *intervals);
// After that: ends the last interval, however short.
void intervals_stop(struct intervals *intervals, uint64_t time_ns);
// Ends the present interval, and begins the next.
void intervals_cut(struct intervals *intervals, uint64_t time_ns);
// Does that if it is due, and gives new threads their counters.
void intervals_tend(struct intervals *intervals, uint64_t time_ns);
// UINT64_MAX while stopped.
uint64_t intervals_due_ns(const struct intervals *intervals);
