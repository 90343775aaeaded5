// Counts a set of events for a target, as a whole or for each CPU or thread. Related events are
// grouped, so that their ratio holds even where events take turns on the counters. One thread at a
// time.
#pragma once

#include "capture/events/named_event.h"
#include "capture/target.h"
#include "model/count.h"

enum meter_split { METER_TOGETHER, METER_PER_CPU, METER_PER_THREAD };

// What it points to must outlive the meter.
struct meter_request {
    const struct target *target;
    const struct named_event *events; // an array
    enum meter_split split;
    bool starts_at_exec; // of a launched command; else at meter_enable()
};

struct meter_status {
    struct error *refusal; // why the event is not counted, or NULL
    bool is_user_only;     // for want of privilege, what the kernel does for the target is left out
    bool is_machine_wide;  // its PMU is outside the cores, and counts more than the target
    uint32_t group;        // shared by events that are counted at the same moments, else 0
};

// In a split, the lane of what belongs to no other: events of PMUs outside the cores, and what
// threads did before they were found. Hardware events of such threads are unknown.
#define LANE_OF_THE_REST UINT32_MAX

struct meter_lane {
    uint32_t id;          // the CPU or thread; LANE_OF_THE_REST without a split
    uint32_t pid;         // of a thread
    struct count *counts; // one for each event
};

struct meter;

// An event that cannot be counted is no error, even if none can: see its status.
struct error *meter_open(const struct meter_request *request, struct meter **meter);
void meter_close(struct meter *meter);
const struct meter_status *meter_status(const struct meter *meter, size_t event);
void meter_enable(struct meter *meter, bool is_on);
// Looks for threads that need a lane, and for a user's processes that no counted one has started.
// The more often it is called, the less they do unseen.
void meter_follow(struct meter *meter);
// An array of what was counted since the last read, valid until the next call. A thread's lane
// comes a last time after its end. The first lane is always that of the rest.
const struct meter_lane *meter_read(struct meter *meter);
