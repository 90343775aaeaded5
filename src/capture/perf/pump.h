// Empties the rings on a thread of its own, into one queue in order of time. A sample takes 64 KiB
// of a ring whatever it holds, so an unprivileged ring fills in a few milliseconds: this thread
// does nothing that could make it late. All calls come from one other thread.
#pragma once

#include "capture/engine.h"
#include "capture/perf/records.h"
#include "capture/perf/ring.h"
#include "capture/perf/task_filter.h"

struct pump;

// Borrows `rings` (an array), and `filter`: if there is one, only its processes' records are read.
struct error *pump_start(struct ring *rings, struct record_layout layout,
                         const struct task_filter *filter, struct pump **pump);
void pump_stop(struct pump *pump);
// As the engine's `drain`.
void pump_drain(struct pump *pump, bool is_thorough, event_handler *handler, void *context);
// `counted_lost` is the kernel's own count, which also has losses that no record has told of yet.
struct engine_totals pump_totals(struct pump *pump, struct engine_totals read);
// While it is held, the sources of its layout may change.
void pump_hold(struct pump *pump, bool is_held);
