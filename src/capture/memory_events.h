// Finds the counters of a machine's memory controllers.
#pragma once

#include "capture/events/catalog.h"

// Appends EVENT_MEMORY_READ and EVENT_MEMORY_WRITTEN (model/formula_set.h) to an array, both in
// bytes, or nothing where the machine has no such counters.
void memory_events_add(struct event_catalog *catalog, struct named_event **events);
