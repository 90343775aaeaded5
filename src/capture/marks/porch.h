// Where programs that use dogfish.h find the recorder (dogfish/shared.h): the sockets, who is let
// in, and the doorbells of those that ran before. One thread at a time.
#pragma once

#include "base/map.h"
#include "capture/target.h"

struct porch {
    const struct target *target;
    int *listeners; // an array; empty if other recorders have all the keys
    uint32_t key;   // of the first
    bool hears_all; // it has the key that every program tries
    uint64_t opened_boot_ns;
    struct map invited; // pids
};

// Borrows the target. Rings the doorbells of its processes.
void porch_open(struct porch *porch, const struct target *target);
void porch_close(struct porch *porch);
// The next waiting connection from a process of the target, with its pid; or else -1.
int porch_admit(const struct porch *porch, int listener, uint32_t *pid);
