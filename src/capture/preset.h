// The kinds of recording.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A file of many more is refused.
enum { PRESET_MOST_EVENTS = 400000000 };

struct preset {
    const char *name;
    const char *title;
    const char *help;
    bool traces_scheduler; // runs and waits
    bool traces_system;    // calls, faults and interrupts
    bool traces_malloc;    // in place of time samples, which it would distort
    bool counts_calls;
    uint64_t max_events; // by default; 0 for no limit
};

// The first is the default.
extern const struct preset presets[];
extern const size_t preset_count;
