// What the files behind absorb.h and merge/merger.h share.
#pragma once

#include "model/absorb.h"

// What becomes of a part's times and rows.
struct translation {
    uint64_t start_ns;
    struct frame_rows rows;
    stack_id *stacks;
    uint32_t earlier_processes;
    uint32_t earlier_threads;
    uint32_t earlier_origins;
    // For a merge by time, in place of `start_ns`; else NULL.
    int64_t *thread_moves_ns;      // by the part's thread
    int32_t *cpu_moves;            // by the part's host
    const struct cluster *cluster; // the part's
};

void translation_deinit(struct translation *to);

static inline uint64_t absorb_move_time(uint64_t time_ns, int64_t move_ns)
{
    return move_ns < 0 ? time_ns - MINIMUM(time_ns, (uint64_t)-move_ns)
                       : time_ns + (uint64_t)move_ns;
}

static inline uint64_t absorb_time(const struct translation *to, thread_id thread, uint64_t time_ns)
{
    return to->thread_moves_ns ? absorb_move_time(time_ns, to->thread_moves_ns[thread])
                               : time_ns + to->start_ns;
}

static inline uint16_t absorb_cpu(const struct translation *to, uint16_t cpu)
{
    return to->cpu_moves ? (uint16_t)(cpu + to->cpu_moves[cluster_host_of_cpu(to->cluster, cpu)])
                         : cpu;
}

// For a table whose rows are all kept, after those that were there.
static inline uint32_t absorb_shift(uint32_t id, uint32_t earlier_count)
{
    return id ? id + earlier_count : 0;
}

// absorb.c

// By the part's stacks, for free().
stack_id *absorb_stacks(struct absorber *absorber, const struct profile *part,
                        const frame_id *frames);
void absorb_tasks(struct profile *profile, const struct profile *part,
                  const struct translation *to);
// Those that have no time: call counts and accesses.
void absorb_tables(struct absorber *absorber, const struct profile *part,
                   const struct frame_rows *rows);

// absorb_events.c: series, heaps, marks and readings.

// Whether those of `part` can join the others.
struct error *absorb_check_events(const struct absorber *absorber, const struct profile *part);
// The same for its heaps and marks alone.
struct error *absorb_check_traces(const struct absorber *absorber, const struct profile *part);
// A time after the last of them.
uint64_t absorb_find_end_ns(const struct profile *part);
void absorb_events(struct absorber *absorber, const struct profile *part, struct translation *to);

// Its steps.
void absorb_define_series(struct profile *profile, const struct series *series);
void absorb_define_readings(struct readings *sum, const struct readings *part);
void absorb_counting(struct series *sum, const struct series *part);
// By the part's details, for free().
detail_id *absorb_details(struct profile *profile, const struct profile *part);
void absorb_rows(struct series *sum, const struct series *part, const struct translation *to,
                 const detail_id *details);
// With their heaps, but without blocks. Sets `earlier_origins`.
void absorb_origins(struct profile *profile, const struct profile *part, struct translation *to);
void absorb_marks(struct absorber *absorber, const struct zones *part,
                  const struct translation *to);
