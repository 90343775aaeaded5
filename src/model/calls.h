// Call counts: how often the functions of a program were entered.
#pragma once

#include <stdbool.h>

#include "model/ids.h"

// What became of a function's entry. These numbers are in the file.
enum entry_state {
    ENTRY_COUNTED,
    ENTRY_OF_PART, // counted, but it leads to a piece that the compiler split off the function
    // The rest say why it was left alone.
    ENTRY_TOO_SHORT,
    ENTRY_JUMPED_INTO,
    ENTRY_IS_LOOP,
    ENTRY_IMMOVABLE,
    ENTRY_NOT_CALLED,
    ENTRY_UNWRITABLE,
    ENTRY_IS_CHOOSER,
    ENTRY_IS_CHANGED,
    ENTRY_STATE_COUNT
};

// The start of a function, in one patching of its module.
struct call_entry {
    frame_id frame;
    enum entry_state state;
};

// Rows of the same entry and caller add up.
struct call_count {
    uint32_t entry;
    frame_id caller; // the call; 0 where that is not known
    uint64_t count;
    uint64_t deviation; // 0 unless the count is an estimate. These add up as squares
    uint64_t bias;      // the most that it may be off besides
    bool has_missed;    // the function could also run where it was not patched
};
