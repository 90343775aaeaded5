// Estimates for how long a target had a thread that ran or was ready to, by looking now and then.
// Unlike the scheduler's accounts, which end with their threads, that covers short-lived children.
#pragma once

#include "capture/target.h"

struct readiness {
    uint64_t start_ns;
    uint64_t looked_ns;
    uint64_t due_ns; // of the next look
    uint64_t ready_ns;
};

struct readiness readiness_start(uint64_t now_ns);
// Does nothing before `due_ns`.
void readiness_look(struct readiness *readiness, const struct target *target, uint64_t now_ns);
