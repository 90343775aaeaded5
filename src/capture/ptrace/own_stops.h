// Takes the tracer's own stops out of the context switches that perf events report. It holds each
// thread's last switches back until it is known whose they were, so events come out in order of
// time only for each thread. A zeroed one is ready once it has its handler.
#pragma once

#include "base/map.h"
#include "capture/event.h"

struct own_stops {
    event_handler *handler;
    void *context;
    struct map threads; // by tid
};

// An event of either engine, in order of time.
void own_stops_add(struct own_stops *stops, const struct event *event, bool is_tracers);
// Hands over the switches from before that time.
void own_stops_release(struct own_stops *stops, uint64_t time_ns);
void own_stops_deinit(struct own_stops *stops);
