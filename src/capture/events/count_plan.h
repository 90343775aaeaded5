// Decides how a set of events is to be opened, by trying them on ourselves: which work, which must
// leave the kernel out, and which form groups.
#pragma once

#include "capture/events/meter.h"

// One part of one event.
struct count_slot {
    size_t event;
    const struct event_part *part;
    struct perf_event_attr attributes;
    size_t leader; // an earlier slot, or this one
    bool is_supported;
};

struct count_plan {
    const struct named_event *events;
    struct meter_status *statuses; // one for each event
    struct count_slot *slots;      // an array
    bool has_core_events;
    bool is_hybrid; // a part counts on only some of the cores
};

void count_plan_init(struct count_plan *plan, const struct named_event *events);
void count_plan_deinit(struct count_plan *plan);
// Gives up on an event for the errno `number`.
void count_plan_refuse(struct count_plan *plan, size_t event, int number);
