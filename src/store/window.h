// The last stretch of a recording, kept in memory as finished chunks, from which a whole file can
// be made at any time. Events age; the tables that they refer to do not. Any thread may add.
#pragma once

#include "base/error.h"
#include "model/profile.h"

struct store_window;

struct store_window *store_window_create(uint64_t length_ns);
void store_window_destroy(struct store_window *window);
void store_window_add_table(struct store_window *window, struct bytes chunk);
void store_window_add_events(struct store_window *window, struct bytes chunk);
// Begins a new slice, and drops those that are no longer needed. All events from `time_ns` on must
// be yet to come.
void store_window_advance(struct store_window *window, uint64_t time_ns, const struct run *run);
// Writes a file, with the profile's facts and pauses as far as they are of the stretch.
struct error *store_window_save(struct store_window *window, const struct profile *profile,
                                int descriptor, const char *path);
