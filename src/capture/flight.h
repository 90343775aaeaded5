// The flight recorder: keeps only the last stretch of a recording, and saves that when asked to, or
// after a slow frame. All calls come from the recorder's thread.
#pragma once

#include "capture/output.h"
#include "store/window.h"
#include "store/writer.h"

enum { FLIGHT_MOST_SPIKE_SAVES = 20 };

// Zeroed, it is not in use.
struct flight {
    struct store_window *window;
    const struct output *output;
    uint64_t length_ns;
    uint64_t spike_ns;         // 0 if no frame is too slow
    uint64_t unsaved_ns;       // the slowest frame over that since the last save, or 0
    uint64_t next_spike_ns;    // recorded time before which no spike is saved
    uint64_t framed_ns;        // the recorded time at which a frame was last seen to end, or 0
    uint64_t unsaved_since_ns; // and that at which the first unsaved spike began
    uint64_t renewed_ns;       // the recorded time at the last renewal
    unsigned spike_save_count;
    unsigned save_count;
    char *news; // whole sentences about the last save, or NULL
};

// Borrows the output, and diverts the writer.
struct error *flight_start(struct flight *flight, uint64_t length_ns, uint64_t spike_ns,
                           const struct output *output, struct store_writer *writer);
void flight_deinit(struct flight *flight);

// `duration_ns` is that of the slowest frame since the last call, or 0 if none has ended.
void flight_note_frame(struct flight *flight, const struct run *run, uint64_t duration_ns);
// After a flush: lets go of what is too old.
void flight_advance(struct flight *flight, struct window_moment moment);
// Spikes that follow a save closely wait for the next, which still holds them.
bool flight_is_spike_due(const struct flight *flight, const struct run *run);
// Tables do not age, so they are emptied when they are large, and with them the stretch. That is
// rare enough for it to be whole nearly always.
bool flight_is_renewal_due(const struct flight *flight, const struct profile *profile);

// The profile must have been written for these two.

// Replaces the file of the output.
struct error *flight_save_output(struct flight *flight, const struct profile *profile);
// To a new file beside it, whose path it returns for free(); or NULL, as `news` then explains.
char *flight_save_copy(struct flight *flight, struct profile *profile, bool is_for_spike);
