// Gives threads their rings. A ring goes back to the recorder by itself when its thread is gone.
#pragma once

#include "walker.h"

// A ring with what its thread keeps for it. A forked child finds it zeroed.
struct writer {
    const void *owner;             // the thread, by the address of a variable of its own
    const struct call_frame *user; // the call that is writing now, or NULL
    struct runtime_ring *ring;
    uint64_t *words;
    uint64_t mask;
    uint64_t head;
    uint64_t limit; // there is room up to here, and no need to call the recorder
    char pool[RUNTIME_NAME_BYTES];
    struct walker walker;
};

// NULL if none can be had.
struct writer *rings_claim(struct runtime_shared *shared, const void *owner);
// Raises `limit` to `end` at least. Returns false if the recorder is gone.
bool rings_make_room(struct writer *writer, uint64_t end);
