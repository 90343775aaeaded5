// What a preset has the recorder trace. Its file chooses a kind, and sets knobs (capture/presets/).
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A file of many more is refused.
enum { PRESET_MOST_EVENTS = 400000000 };

struct preset {
    const char *kind;
    bool traces_scheduler; // runs and waits
    bool traces_system;    // calls, faults and interrupts
    bool traces_malloc;    // in place of time samples, which it would distort
    bool counts_calls;
    bool reads_counters; // its events are read at intervals, and not sampled
    uint64_t max_events; // by default; 0 for no limit
    const char *name;    // of its file; NULL in `preset_kinds`
};

// The first is the default. Each has a built-in preset of its name: a file in presets/ at the top
// of the project, and a row in capture/presets/built_in.c.
extern const struct preset preset_kinds[];
extern const size_t preset_kind_count;
