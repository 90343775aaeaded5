#include "capture/preset.h"

#include "base/memory.h"

enum { TRACE_EVENTS = 10000000 };

const struct preset presets[] = {
    {"time", "Time profile", "where CPU time goes"},
    {"wall", "Wall time", "where all time goes, running or waiting", .traces_scheduler = true,
     .max_events = TRACE_EVENTS},
    {"system", "System trace", "every system call, page fault and switch", .traces_scheduler = true,
     .traces_system = true, .max_events = TRACE_EVENTS},
    {"malloc", "Malloc trace", "every allocation with its stack: peak, leaks and churn",
     .traces_malloc = true, .max_events = PRESET_MOST_EVENTS},
    {"calls", "Call counts", "where CPU time goes, and how often each function is called",
     .counts_calls = true},
};

const size_t preset_count = COUNT_OF(presets);
