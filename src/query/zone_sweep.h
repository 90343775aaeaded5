// Goes through a profile's zones once, in order of time, and sums their self times in one window
// after another. It borrows all that it is given.
#pragma once

#include "query/zone_cover.h"

// In place of a zone's name: the time in none.
enum { ZONE_OUTSIDE = 0 };

struct zone_sweep {
    // Of the last window.
    uint64_t *self_ns;   // by name
    mark_name_id *names; // an array of those that have any

    const struct profile *profile;
    const bool *is_chosen;
    const struct zone_cover *cover;
    struct swept_thread *threads;
    thread_id *busy; // an array of the threads that may have open zones
    size_t next;
    uint64_t from_ns;
    thread_id outsider;
};

// `is_chosen` is by thread. `cover` may be NULL.
void zone_sweep_init(struct zone_sweep *sweep, const struct profile *profile, const bool *is_chosen,
                     const struct zone_cover *cover);
void zone_sweep_deinit(struct zone_sweep *sweep);
// No window may start before the last one has ended. ZONE_OUTSIDE gets the time of `outsider`
// alone, which may be 0.
void zone_sweep_window(struct zone_sweep *sweep, uint64_t from_ns, uint64_t to_ns,
                       thread_id outsider);
