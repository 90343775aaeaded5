// Finds the files in which a process describes its code. They lie where anyone may write, so no
// link is followed, and only a regular file of the process's own user is opened.
#pragma once

#include "capture/event.h"

// What must be learnt of a process while it lives.
struct jit_home {
    uint32_t pid;
    uint32_t own_pid;  // in its own namespace; 0 if that is not known
    uint32_t root_pid; // a process with its root: itself, unless it was gone
    uint64_t uid;
    uint64_t started_unix_ns;
    int temporary_folder; // its /tmp, which this keeps after its exit; or negative
    bool has_refused;     // a file was there, and could not be trusted or read
};

// Returns false if the process is gone.
bool jit_home_open(struct jit_home *home, uint32_t pid);
// Takes the open home of a forebear for that of a process that is gone, and that began at
// `started_ns` on CLOCK_MONOTONIC.
void jit_home_hand_down(struct jit_home *home, uint32_t pid, uint64_t started_ns);
void jit_home_close(struct jit_home *home);
// Whether a mapping is the one by which a runtime announces its jitdump.
bool jit_is_dump_mapping(const struct event *event);
// These return a descriptor, or -1.
int jit_home_open_dump(struct jit_home *home, const struct event *mapping);
// Only a map other than the open one, `current`. `is_stale` tells that it predates the process.
int jit_home_open_map(struct jit_home *home, int current, bool *is_stale);
