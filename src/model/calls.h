// Call counts: how often the functions of a program were entered.
#pragma once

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
    ENTRY_STATE_COUNT
};

// Rows of the same entry and caller add up.
struct call_count {
    frame_id entry;
    frame_id caller; // the call; 0 where that is not known
    enum entry_state state;
    uint64_t count;
};
