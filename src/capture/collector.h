// Turns an engine's events into the rows of a profile, unwinding each stack as it comes.
#pragma once

#include "capture/accesses/observer.h"
#include "capture/calls/counter.h"
#include "capture/marks/abroad.h"
#include "capture/tracker.h"

// The first half of a pair (struct sample_event).
struct held_stack {
    uint32_t tid;
    uint32_t series;
    struct registers registers;
    node_id node;
};

struct collector {
    struct profile *profile;
    struct catalog catalog;
    struct jit jit; // its owner sets where the code goes, and the origin
    struct languages languages;
    struct tasks tasks;
    struct stacker stacker;
    struct tracker tracker;
    struct access_observer observer;
    struct abroad abroad;
    struct counter *counter; // owned; NULL unless calls are counted
    struct held_stack *held; // an array, by CPU
    uint64_t origin_ns;      // the time that the recording counts from
    bool is_awaiting_exec;   // events are still of our own code, in the launched child
    uint64_t latest_ns;      // of any event
    uint64_t last_sample_ns;
    uint64_t sample_count;
    uint64_t heap_event_count;
    uint64_t filled_ns; // when the run's `max_events` was reached, and all later ones were dropped
};

// Adds the profile's series. The collector must not move afterwards.
void collector_init(struct collector *collector, struct profile *profile,
                    struct store_writer *writer, const struct engine_request *request,
                    struct engine *engine);
void collector_deinit(struct collector *collector);
// Empties the tables that profile_renew() does, and forgets their rows. All must have been written,
// and the tracker stopped.
void collector_renew(struct collector *collector, struct engine *engine);
// An event_handler.
void collector_handle(void *collector, const struct event *event);
