// Frames that are no code, such as "[blocked in read]" at the end of the stack of a thread that is
// not running. They are addresses in the one module of kind MODULE_MARKERS.
#pragma once

#include "model/series.h"

#define MARKERS_MODULE "[no code]"

// What a thread was in when it left the CPU, if not a system call's number.
enum { MARKER_IN_NOTHING = 0xffff, MARKER_IN_FAULT = 0xfffe };

// These are of a thread that runs.
enum {
    MARKER_UNSAMPLED = WAIT_STATE_COUNT << 16 | MARKER_IN_NOTHING, // no sample speaks for the time
    MARKER_NO_USER_STACK = MARKER_UNSAMPLED + (1 << 16),           // as in an exec or an exit
    MARKER_TRACING = MARKER_UNSAMPLED + (2 << 16),                 // in our own BPF programs
    MARKER_COUNTING = MARKER_UNSAMPLED + (3 << 16),                // in the code that counts calls
    MARKER_CYCLE = MARKER_UNSAMPLED + (4 << 16), // unknown calls within a cycle of a call graph
};

static inline bool marker_is_wait(uint64_t address)
{
    return address >> 16 < WAIT_STATE_COUNT;
}

uint64_t marker_address(enum wait_state state, uint16_t inside);
// For free().
char *marker_name(uint64_t address);
