// Turns the counters of a patched module into rows of the profile.
#pragma once

#include "capture/calls/patcher.h"
#include "capture/catalog.h"

struct module_tally {
    struct patched_module patched;
    uint64_t *taken;   // by counter: its sum at the last reading
    frame_id *callers; // by key; 0 until it is needed
};

// Adds a row for each function, with no calls yet.
void tally_begin(struct module_tally *tally, struct catalog *catalog);
// Adds the calls since the last reading, or drops them. Callers are looked for in `space`.
void tally_read(struct module_tally *tally, struct catalog *catalog,
                const struct address_space *space, bool keeps);
// Adds a frame in a copy of each inlined function, which tells reports that it has such copies.
// It reads all of the module's debug info.
void tally_add_inlined(const struct module_tally *tally, struct catalog *catalog);
void tally_deinit(struct module_tally *tally);
