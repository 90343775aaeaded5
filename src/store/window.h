// The last stretch of a recording, kept in memory as finished chunks, from which a whole file can
// be made at any time. Events age; the tables that they refer to stay until a renewal. Any thread
// may add.
#pragma once

#include "base/error.h"
#include "store/format.h"

struct store_window;

// How things stand where a stretch may begin. All is borrowed for the call.
struct window_moment {
    uint64_t time_ns;
    const struct run *run;
    const struct open_zones *open; // after the marks added so far, and settled
};

struct store_window *store_window_create(void);
void store_window_destroy(struct store_window *window);
void store_window_add(struct store_window *window, enum chunk_age age, struct bytes chunk);
// Drops all but the chunks that last for good.
void store_window_renew(struct store_window *window, struct window_moment moment);
// Begins a new slice, and drops those that `length_ns` of recorded time does not need. All events
// from that moment on must be yet to come.
void store_window_advance(struct store_window *window, struct window_moment moment,
                          uint64_t length_ns);
// Writes a file, with the profile's facts and pauses as far as they are of the stretch.
struct error *store_window_save(struct store_window *window, const struct profile *profile,
                                int descriptor, const char *path);
