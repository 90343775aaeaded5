// Lays the weighed stacks of a thread along the time axis, so that none overlaps the next.
#pragma once

#include "formats/exports/excerpt.h"

struct stretch {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t weight;
    uint32_t row; // of the analysis' series
};

// Set the first two members.
struct stretch_walk {
    const struct excerpt *excerpt;
    thread_id thread;
    size_t next;
    uint64_t end_ns;
    uint64_t weight; // so far
};

bool stretch_walk_next(struct stretch_walk *walk, struct stretch *stretch);
// A few words on what the lengths mean; NULL if they are the times that were measured.
const char *stretches_caveat(const struct excerpt *excerpt);
// The time that weights without times share, over all threads: that of the query's range, or else
// what they stand for, or else a second.
uint64_t stretches_shared_ns(const struct excerpt *excerpt);
