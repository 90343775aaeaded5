// Turns the counters of a patched module into rows of the profile.
#pragma once

#include "capture/calls/switches.h"
#include "capture/catalog.h"

struct module_tally {
    struct patched_module patched;
    struct function_switch **switches; // an array
    struct function_heat *heat;        // by function; NULL if it may have no switches
    struct address_space space;        // of a process that has it, as last seen

    uint32_t first_row; // among the profile's entries
    uint64_t *taken;    // by counter: its sum at the last reading
    frame_id *callers;  // by key; 0 until it is needed
    // The ELF addresses of the code that could run unpatched since the last reading.
    uint64_t missed_start;
    uint64_t missed_end;
};

// Adds a row for each function.
void tally_begin(struct module_tally *tally, struct catalog *catalog);
// For a mapping of the module that is without the patches, or has been.
void tally_note_missed(struct module_tally *tally, const struct mapping *code);
// Adds the calls since the last reading, or drops them.
void tally_read(struct module_tally *tally, struct catalog *catalog, struct rotation *rotation,
                bool keeps);
// Adds a frame in a copy of each inlined function, which tells reports that it has such copies.
// It reads all of the module's debug info.
void tally_add_inlined(const struct module_tally *tally, struct catalog *catalog);
void tally_destroy(struct module_tally *tally);
