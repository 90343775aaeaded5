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
    struct map sated;    // the pids that have had enough
    struct map invited;  // pids
    struct map outposts; // the keys that it listens for, by network namespace
    bool has_missed;     // marks of a program in other namespaces
};

// Borrows the target. Rings the doorbells of its processes.
void porch_open(struct porch *porch, const struct target *target);
// Listens where a process in other namespaces will look, and rings its doorbell in case it has
// looked already. `listeners` may grow.
void porch_reach(struct porch *porch, uint32_t pid);
void porch_close(struct porch *porch);
// The next waiting connection from a process of the target, with its pid; or else -1.
int porch_admit(const struct porch *porch, int listener, uint32_t *pid);
// A library maps the shared memory each time it is loaded, and cannot tell when to unmap it. So a
// process that keeps loading one has to be refused before it runs out of mappings.
bool porch_has_had_enough(struct porch *porch, uint32_t pid, uint64_t shared_bytes);
