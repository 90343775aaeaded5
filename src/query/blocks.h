// Which blocks of a malloc trace a query is about. Nothing here takes memory for each block. A
// choice borrows its profile, and once made any number of threads may read it.
#pragma once

#include "base/clock.h"
#include "query/filter.h"

#define BLOCKS_SHORT_LIFE_NS NS_PER_MS
#define BLOCKS_NEVER_NS UINT64_MAX

enum block_set {
    BLOCKS_NONE,
    BLOCKS_ALLOCATED,   // in the time range
    BLOCKS_SHORT_LIVED, // of those, freed within BLOCKS_SHORT_LIFE_NS
    BLOCKS_LEAKED,      // of those, never freed
    BLOCKS_LIVE,        // of those, live at the range's end; without an end, the leaked
    BLOCKS_AT_PEAK,     // live when those that pass the filters were at their most in the range
    BLOCKS_FREED,       // in the range. They belong to the stack, thread and CPU of the free
    BLOCK_SET_COUNT
};

enum origin_flag {
    ORIGIN_IS_OF_KIND = 1,  // it passes --kind
    ORIGIN_IS_IN_PLACE = 2, // it passes the filters of processes, threads and CPUs
    ORIGIN_IS_NEW = 4,      // it allocates, as a remainder does not
    ORIGIN_PASSES = ORIGIN_IS_OF_KIND | ORIGIN_IS_IN_PLACE,
};

struct block_choice {
    const struct profile *profile;
    const struct heap *heap;
    uint8_t *flags; // by origin
    bool takes_all; // every block passes, whatever its time
    uint64_t from_ns;
    uint64_t to_ns; // BLOCKS_NEVER_NS for no end
    // Of the query's run: no block that passes starts before the first, or at or after the second.
    uint64_t run_start_ns;
    uint64_t starts_end_ns;
    const struct zone_cover *cover;

    enum block_set set;
    size_t first; // no row outside these is in the set
    size_t end;
    uint64_t moment_ns; // at which the blocks of BLOCKS_LIVE or BLOCKS_AT_PEAK are live
};

// Estimates, in a sampled heap.
struct block_sum {
    uint64_t count;
    uint64_t bytes;
};

// Fails unless the profile is a malloc trace.
struct error *blocks_require(const struct profile *profile);
// The heap that the query names, or malloc's.
struct error *blocks_find_heap(const struct profile *profile, const struct query *query,
                               const struct heap **heap);

// It starts out with BLOCKS_ALLOCATED. Deinit it after an error too.
struct error *blocks_init(struct block_choice *choice, const struct profile *profile,
                          const struct heap *heap, const struct query *query);
void blocks_deinit(struct block_choice *choice);
void blocks_choose(struct block_choice *choice, enum block_set set);
// The set by origin, for free().
struct block_sum *blocks_sum(const struct block_choice *choice);

// Whether a part of the block lives on after its end, as a remainder.
static inline bool blocks_is_trimmed(const struct block_choice *choice, size_t row)
{
    return choice->heap == &choice->profile->heaps[HEAP_MAPPINGS] &&
           choice->profile->origins[packed_get(&choice->heap->end_origin, row)].kind ==
               ORIGIN_TRIMMED;
}

static inline bool blocks_is_short_lived(const struct block_choice *choice, size_t row)
{
    uint64_t lifetime_ns = packed_get(&choice->heap->lifetime_ns, row);
    return lifetime_ns && lifetime_ns < BLOCKS_SHORT_LIFE_NS && !blocks_is_trimmed(choice, row);
}

// When a block was freed, or else its process ended, or else BLOCKS_NEVER_NS.
static inline uint64_t blocks_end_ns(const struct block_choice *choice, size_t row)
{
    const struct profile *profile = choice->profile;
    uint64_t lifetime_ns = packed_get(&choice->heap->lifetime_ns, row);
    if (lifetime_ns)
        return packed_get(&choice->heap->time_ns, row) + lifetime_ns;
    thread_id thread = profile->origins[packed_get(&choice->heap->origin, row)].thread;
    uint64_t ended_ns = profile->processes[profile->threads[thread].process].ended_ns;
    return ended_ns ? ended_ns : BLOCKS_NEVER_NS;
}

static inline bool blocks_origin_has(const struct block_choice *choice, uint64_t origin,
                                     unsigned flags)
{
    return (choice->flags[origin] & flags) == flags;
}

// Whether the block in a row was allocated in the query's zones.
static inline bool blocks_is_in_zones(const struct block_choice *choice, size_t row)
{
    const struct heap *heap = choice->heap;
    return !choice->cover ||
           zone_cover_has(choice->cover,
                          choice->profile->origins[packed_get(&heap->origin, row)].thread,
                          packed_get(&heap->time_ns, row));
}

// For a row from `first` to before `end`: the origin that it counts for; 0 if it is not in the set.
origin_id blocks_origin(const struct block_choice *choice, size_t row);

// What the block in a row stands for.
static inline struct block_sum blocks_weigh(const struct heap *heap, size_t row)
{
    return (struct block_sum){heap->sample_bytes ? heap_estimate_count(heap, row) : 1,
                              heap_estimate_bytes(heap, packed_get(&heap->size, row))};
}

static inline void blocks_add(struct block_sum *sum, struct block_sum more)
{
    sum->count += more.count;
    sum->bytes += more.bytes;
}
