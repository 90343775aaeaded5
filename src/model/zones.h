// What a program marks with the macros of dogfish.h: zones, frames and counters. The file holds
// bare marks; they are paired when it is opened, so whatever cut a zone short, its start is kept.
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "model/ids.h"

enum { MARK_MAX_NAMES = 32768 };

enum mark_kind { MARK_ZONE, MARK_FRAME, MARK_COUNTER, MARK_KIND_COUNT };

// No two of a kind have the same name. Places that share one are one zone or counter.
struct mark_name {
    enum mark_kind kind;
    char *name;
    char *file; // of the first place that was met
    uint32_t line;
};

struct raw_mark {
    uint64_t time_ns;
    double value; // of a counter
    thread_id thread;
    mark_name_id name;
    bool is_end;      // of the innermost open zone of that name
    bool is_supposed; // a start that was not seen, placed where recording began or resumed
};

// Those of one thread nest.
struct zone {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t self_ns; // outside the zones in it
    thread_id thread;
    mark_name_id name;
    uint16_t depth : 14; // the zones around it, as far as that counts
    // Its start or its end was not seen. It is taken to have begun with the recording, or to have
    // lasted until the zone around it ended, recording paused, or else its thread's last event.
    uint16_t is_unfinished : 1;
    uint16_t is_recursive : 1; // it lies in one of its own name
};

// From one frame mark to the next of the same process, with no pause between. So as not to be taken
// for the frames of a stack, these are called laps here.
struct lap {
    uint64_t start_ns;
    uint64_t duration_ns;
    thread_id thread; // that ended it
};

struct counter_value {
    uint64_t time_ns;
    double value;
    thread_id thread;
    mark_name_id name;
};

// All are arrays. Only `names` has a placeholder row.
struct zones {
    struct mark_name *names;
    struct raw_mark *marks; // as read; zones_prepare() turns them into the next three
    // Each in order of time. A zone comes before those in it.
    struct zone *spans;
    struct lap *laps;
    struct counter_value *values;
    uint64_t unfinished_count;
    uint64_t unmatched_ends; // whose zones never began, or did in the parent of a fork
};

static inline bool zones_exist(const struct zones *zones)
{
    return zones->spans || zones->laps || zones->values;
}

struct profile;

void zones_prepare(struct profile *profile);
void zones_deinit(struct zones *zones);
