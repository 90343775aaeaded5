// What a program marks with the macros of dogfish.h: zones, frames and counters. The file holds
// bare marks; they are paired when it is opened, so whatever cut a zone short, its start is kept.
#pragma once

#include "model/open_zones.h"
#include "model/zone_table.h"

enum { MARK_MAX_NAMES = 32768 };

enum mark_kind { MARK_ZONE, MARK_FRAME, MARK_COUNTER, MARK_KIND_COUNT };

// No two of a kind have the same name. Places that share one are one zone or counter.
struct mark_name {
    enum mark_kind kind;
    char *name;
    char *file; // of the first place that was met
    uint32_t line;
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

// The pointers are arrays. Only `names` has a placeholder row.
struct zones {
    struct mark_name *names;
    // As read; zones_prepare() turns these two into the next three.
    struct mark_log marks;
    struct open_zones earlier; // from before the stretch that a flight recorder kept
    // Each in order of time. A zone comes before those in it.
    struct zone_table spans;
    struct lap *laps;
    struct counter_value *values;
    uint64_t unfinished_count;
    uint64_t cut_count;      // those of them that began before the stretch, as far as that is known
    uint64_t unmatched_ends; // whose zones never began, or did in the parent of a fork
};

static inline bool zones_exist(const struct zones *zones)
{
    return zones->spans.count || zones->laps || zones->values;
}

struct profile;

void zones_prepare(struct profile *profile);
// Forgets the marks that were read so far.
void zones_drop_marks(struct zones *zones);
void zones_deinit(struct zones *zones);
