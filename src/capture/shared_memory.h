// What the recorder does alike with all memory that a target can write to. Even the parts that
// programs map read-only count as such: they can change that.
#pragma once

#include "abi/runtime.h"

// The mutex by which programs tell that the recorder lives. The thread that begins it must end it.
struct shared_life {
    union runtime_life *place; // the start of the mapping; NULL unless it has begun
    union runtime_life copy;
};

bool shared_life_begin(union runtime_life *place, struct shared_life *life);
// Its page is private afterwards, and only fit to be unmapped.
void shared_life_end(struct shared_life *life);

// Whether the kernel could have given out this pid or tid.
static inline bool shared_is_task_id(uint32_t id)
{
    enum { PID_MAX_LIMIT = 1 << 22 };
    return id && id <= PID_MAX_LIMIT;
}

// What the programs have counted themselves.
struct shared_counts {
    uint64_t lost;
    uint64_t held_ns; // of all threads together
    bool is_overwritten;
};

// Takes over those of `read` that are possible since `origin_ns`.
void shared_counts_update(struct shared_counts *counts, struct shared_counts read,
                          uint64_t origin_ns);
