// The events that pass a query's filters, in some order. It holds 4 bytes for each and no text.
#pragma once

#include "query/events.h"
#include "query/index.h"

// All borrowed; zero for every event in order of time.
struct event_choice {
    unsigned types;     // a bit for each; 0 for all
    const char *search; // in any case: in its name, details or error, its thread or its function
    const char *sort;   // keys such as "name,-duration", where - turns one round; then by time
    const struct call_table *focus; // keeps only the events that have a stack in it
};

// Makes an array. An event passes a time range if it starts in it.
struct error *event_list_make(const struct profile_index *index, const struct query *query,
                              const struct event_choice *choice, event_id **events);

enum { EVENT_SORT_KEY_COUNT = 8 };
extern const char *const event_sort_keys[EVENT_SORT_KEY_COUNT];

// For event_list.c.
struct error *event_list_sort(const struct profile *profile, const char *keys, event_id *events);
