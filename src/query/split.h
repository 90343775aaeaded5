// Where the time of a trace went, in parts that do not overlap. It follows all filters but --kind.
#pragma once

#include "query/filter.h"

enum split_part {
    // On a CPU. Where several hold, the time goes to the last.
    SPLIT_USER, // or anything else that the recording does not tell apart
    SPLIT_SYSCALL,
    SPLIT_FAULT,
    SPLIT_INTERRUPT,
    // Off it.
    SPLIT_READY, // or throttled
    SPLIT_BLOCKED,
    SPLIT_PART_COUNT
};

struct split {
    uint64_t parts_ns[SPLIT_PART_COUNT];
    uint64_t running_ns;  // the parts on a CPU
    uint64_t life_ns;     // all parts
    uint64_t tracing_ns;  // what the tracer's own programs took, estimated from samples
    uint64_t capacity_ns; // what the CPUs had to give in the range, outside pauses
};

struct error *split_make(const struct profile *profile, const struct query *query,
                         struct split *split);
// How much of the query's time range lies in pauses.
uint64_t split_paused_ns(const struct profile *profile, const struct query *query);
// How much of it was recorded.
uint64_t split_recorded_ns(const struct profile *profile, const struct query *query);
// The pause that lasts to the end of the recording, which has no row. It may be empty.
struct pause split_last_pause(const struct profile *profile);
