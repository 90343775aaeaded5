// The zones of a recording, of which there can be tens of millions, as packed columns. A zeroed
// table is empty. One thread at a time, or any number that only read.
#pragma once

#include <stdbool.h>

#include "base/packed.h"
#include "model/ids.h"

enum { ZONE_DEEPEST_COUNTED = (1 << 14) - 1 };

// Those of one thread nest.
struct zone {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t self_ns; // outside the zones in it
    thread_id thread;
    mark_name_id name;
    uint16_t depth; // the zones around it, up to ZONE_DEEPEST_COUNTED
    // Its start or its end was not seen. It is taken to have begun with the recording, or to have
    // lasted until the zone around it ended, recording paused, or else its thread's last event.
    bool is_unfinished;
    bool is_recursive; // it lies in one of its own name
};

struct zone_table {
    struct packed start_ns;
    struct packed duration_ns;
    struct packed inner_ns; // what is not self time, which takes no room for a zone with none in it
    struct packed traits;   // the rest, with what varies most in the lowest bits
    size_t count;
};

enum { ZONE_NAME_SHIFT = 2, ZONE_DEPTH_SHIFT = 18, ZONE_THREAD_SHIFT = 32 };

static inline uint64_t zone_traits(const struct zone *zone)
{
    return (uint64_t)zone->thread << ZONE_THREAD_SHIFT | (uint64_t)zone->depth << ZONE_DEPTH_SHIFT |
           (uint64_t)zone->name << ZONE_NAME_SHIFT | (uint64_t)zone->is_recursive << 1 |
           zone->is_unfinished;
}

// Always inlined, so that the columns which a caller does not use are not read.
static inline __attribute__((always_inline)) struct zone
zone_table_get(const struct zone_table *table, size_t row)
{
    uint64_t duration_ns = packed_get(&table->duration_ns, row);
    uint64_t traits = packed_get(&table->traits, row);
    return (struct zone){packed_get(&table->start_ns, row),
                         duration_ns,
                         duration_ns - packed_get(&table->inner_ns, row),
                         (thread_id)(traits >> ZONE_THREAD_SHIFT),
                         (mark_name_id)(traits >> ZONE_NAME_SHIFT),
                         traits >> ZONE_DEPTH_SHIFT & ZONE_DEEPEST_COUNTED,
                         traits & 1,
                         traits & 2};
}

// Returns its row. Its times are 0 until it is ended.
static inline size_t zone_table_begin(struct zone_table *table, const struct zone *zone)
{
    packed_add(&table->start_ns, zone->start_ns);
    packed_add(&table->duration_ns, 0);
    packed_add(&table->inner_ns, 0);
    packed_add(&table->traits, zone_traits(zone));
    return table->count++;
}

// Takes its times, and whether it has turned out unfinished.
static inline void zone_table_end(struct zone_table *table, size_t row, const struct zone *zone)
{
    packed_set(&table->duration_ns, row, zone->duration_ns);
    if (zone->self_ns != zone->duration_ns)
        packed_set(&table->inner_ns, row, zone->duration_ns - zone->self_ns);
    if (zone->is_unfinished)
        packed_set(&table->traits, row, zone_traits(zone));
}

// Leaves it empty.
static inline void zone_table_deinit(struct zone_table *table)
{
    packed_deinit(&table->start_ns);
    packed_deinit(&table->duration_ns);
    packed_deinit(&table->inner_ns);
    packed_deinit(&table->traits);
    table->count = 0;
}
