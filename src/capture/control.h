// Steers a running recorder from another process. Any thread may call.
#pragma once

#include <stdint.h>

#include "base/error.h"

enum control_request {
    CONTROL_START,
    CONTROL_STOP,
    CONTROL_TOGGLE,
    CONTROL_FINISH,
    CONTROL_STATUS, // changes nothing
    CONTROL_SAVE,
    CONTROL_REQUEST_COUNT
};

struct control_reply {
    bool is_sampling;
    char *path;       // of its recording, absolute, for free()
    bool is_complete; // the file opens whole
    bool has_sampled; // at any time so far
    bool has_saved;   // a flight recorder's last stretch, to `path`
    bool was_started_paused;
    uint64_t started_ns; // on the monotonic clock
};

// `pid` is the recorder's. A stop or a finish returns once the file is complete, or after a few
// seconds if names are slow to come. If no such recorder listens, or none does yet, the error's
// number is ECONNREFUSED.
struct error *control_send(uint32_t pid, enum control_request request, struct control_reply *reply);
// Of this user's `count` recorders, picks the newest that was started paused, or else the newest.
struct error *control_choose(uint32_t *pid, size_t *count);
