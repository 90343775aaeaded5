#include "capture/preset.h"

#include "base/memory.h"

enum { TRACE_EVENTS = 10000000 };

const struct preset preset_kinds[] = {
    {"time"},
    {"wall", .traces_scheduler = true, .max_events = TRACE_EVENTS},
    {"system", .traces_scheduler = true, .traces_system = true, .max_events = TRACE_EVENTS},
    {"malloc", .traces_malloc = true, .max_events = PRESET_MOST_EVENTS},
    {"calls", .counts_calls = true},
    {"counters", .reads_counters = true},
};

const size_t preset_kind_count = COUNT_OF(preset_kinds);
