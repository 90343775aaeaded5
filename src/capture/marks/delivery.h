// Puts what the pump has taken into the recording, each parcel under its thread's row.
#pragma once

#include "capture/collector.h"
#include "capture/marks/pump.h"

// Set the first four, and zero the rest.
struct mark_delivery {
    struct mark_pump *pump;
    struct collector *collector;
    struct engine *engine;
    bool follows_zones;
    struct open_zones open; // if so
    struct map rows;        // by a parcel's ring
    uint64_t mark_count;
};

// As mark_pump_take(). A failed write is left for the next one to report. Returns how long the
// slowest frame among them took.
uint64_t mark_delivery_run(struct mark_delivery *delivery, bool is_thorough);
// Before and after the collector's renewal, with `open` settled. The first returns an array with
// the pid and tid of each open zone, for the second.
struct parcel *mark_delivery_forget_rows(struct mark_delivery *delivery);
void mark_delivery_find_rows(struct mark_delivery *delivery, const struct parcel *owners);
// Stops the pump. It may be called again.
void mark_delivery_deinit(struct mark_delivery *delivery);
