// What the files behind absorb.h share.
#pragma once

#include "model/absorb.h"

// What becomes of a part's times and rows.
struct translation {
    uint64_t start_ns;
    struct frame_rows rows;
    stack_id *stacks;
    uint32_t earlier_processes;
    uint32_t earlier_threads;
};

// For a table whose rows are all kept, after those that were there.
static inline uint32_t absorb_shift(uint32_t id, uint32_t earlier_count)
{
    return id ? id + earlier_count : 0;
}

// absorb_events.c: series, heaps, marks and readings.

// Whether those of `part` can join the others.
struct error *absorb_check_events(const struct absorber *absorber, const struct profile *part);
// A time after the last of them.
uint64_t absorb_find_end_ns(const struct profile *part);
void absorb_events(struct absorber *absorber, const struct profile *part,
                   const struct translation *to);
