// Follows a recording as it is written, and keeps count of the hottest functions. Samples are
// counted and dropped. One thread at a time.
#pragma once

#include "base/json.h"
#include "server/live_heap.h"
#include "store/reader.h"

// It must not move.
struct live {
    struct profile profile;
    int descriptor;
    struct store_reader *reader; // NULL until the file has begun
    struct live_weights weights; // samples, counted events, or bytes allocated
    uint64_t samples;
    uint64_t dropped; // events of all series
    uint64_t events;  // of all types
    struct live_heap heap;
};

void live_init(struct live *live);
void live_deinit(struct live *live);
void live_catch_up(struct live *live, const char *path);
// Frees what only further catching up would need.
void live_finish(struct live *live);
// Writes members of an object.
void live_write_json(const struct live *live, struct json *json);
