// All recorded events of a profile that spans_prepare() has seen to, whatever their series: their
// types, a number for each, and a walk through them in order of time.
#pragma once

#include "query/filter.h"

// The types up to this one are recorded, and are what the trace lists.
enum { EVENT_TYPE_COUNT = SERIES_GAPS + 1, EVENT_ALL_TYPES = (1 << EVENT_TYPE_COUNT) - 1 };

struct event_type {
    const char *name;   // "syscall"
    const char *plural; // "system calls"
};

// By enum series_type.
extern const struct event_type event_types[EVENT_TYPE_COUNT];

static inline enum series_type event_type_of(const struct series *series)
{
    return series->type == SERIES_COUNTED ? SERIES_SAMPLES : series->type;
}

// Adds the types in a list such as "syscall,fault" to a set of bits.
struct error *events_parse_types(const char *list, unsigned *types);
// Fails, and says how to get them, if the profile has no series of the type.
struct error *events_require(const struct profile *profile, enum series_type type);
// How to get what only the bpf engine sees.
const char *events_kernel_remedy(const struct run *run);
// When the recording ends, or its last event if that is later.
uint64_t events_end_ns(const struct profile *profile);

// Events are numbered from 0, type after type, and then the samples of each counted event.
typedef uint32_t event_id;

struct event_numbers {
    const struct series *series[EVENT_TYPE_COUNT]; // NULL where there is none
    event_id first[EVENT_TYPE_COUNT + 1];          // the last is that of the counted events
    const struct series *counted;                  // the first of those, or NULL
    event_id count;
};

struct event_place {
    const struct series *series;
    size_t row;
};

struct event_numbers events_number(const struct profile *profile);

static inline struct event_place events_find(const struct event_numbers *numbers, event_id id)
{
    if (id >= numbers->first[EVENT_TYPE_COUNT]) {
        struct event_place place = {numbers->counted, id - numbers->first[EVENT_TYPE_COUNT]};
        while (place.row >= series_event_count(place.series))
            place.row -= series_event_count(place.series++);
        return place;
    }
    size_t type = 0;
    while (id >= numbers->first[type + 1])
        type++;
    return (struct event_place){numbers->series[type], id - numbers->first[type]};
}

// The rows from `next` to before `end` of some series, which it merges by their start.
struct event_walk {
    struct event_cursor {
        const struct series *series;
        size_t next;
        size_t end;
    } cursors[EVENT_TYPE_COUNT];
    size_t count;
};

// Of two events at one time, that of the series which was added first comes first.
static inline void events_walk_add(struct event_walk *walk, const struct series *series,
                                   size_t first, size_t end)
{
    if (first < end)
        walk->cursors[walk->count++] = (struct event_cursor){series, first, end};
}

static inline bool events_walk_next(struct event_walk *walk, struct event_place *place)
{
    struct event_cursor *best = NULL;
    uint64_t best_ns = 0;
    for (struct event_cursor *at = walk->cursors; at < walk->cursors + walk->count; at++) {
        if (at->next < at->end && (!best || at->series->time_ns[at->next] < best_ns)) {
            best = at;
            best_ns = at->series->time_ns[at->next];
        }
    }
    if (best)
        *place = (struct event_place){best->series, best->next++};
    return best;
}
