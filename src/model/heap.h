// What a malloc trace holds: blocks of memory, each with its size, its origin and its end. Heaps
// are kept apart and never added up, as a pool lies in malloc's blocks and those lie in mappings.
#pragma once

#include <stdbool.h>

#include "base/packed.h"
#include "model/ids.h"

// The first two heaps. Any further ones are the program's own pools.
enum { HEAP_MALLOC, HEAP_MAPPINGS, HEAP_FIRST_POOL, HEAP_MAX_COUNT = 1024 };
#define HEAP_MALLOC_NAME "malloc"
#define HEAP_MAPPINGS_NAME "mappings"

// No machine has more, and a sum of such sizes is far from overflowing.
#define HEAP_LARGEST_BLOCK_BYTES (UINT64_C(1) << 57)

enum origin_kind {
    // These make a block.
    ORIGIN_MALLOC,
    ORIGIN_CALLOC,
    ORIGIN_REALLOC,
    ORIGIN_ALIGNED,
    ORIGIN_NEW,
    ORIGIN_POOL,
    ORIGIN_MMAP,
    ORIGIN_BRK,
    ORIGIN_REMAINDER, // what a partial unmapping left: it is live, but is no new allocation
    // These end one.
    ORIGIN_FREE,
    ORIGIN_RESIZED,     // by realloc or mremap: another block takes its place
    ORIGIN_UNSEEN_FREE, // its address was given out again; the stack is that of this later call
    // These end the thread's process, whose blocks stay unfreed. They have no stack.
    ORIGIN_EXIT,
    ORIGIN_EXEC,
    // This ends a mapping of which only a part went. Remainders take its place.
    ORIGIN_TRIMMED,
    ORIGIN_KIND_COUNT
};

// All that events have in common. Two rows may be alike.
struct origin {
    stack_id stack; // its leaf is the allocator's caller
    thread_id thread;
    heap_id heap;
    uint16_t cpu;
    uint16_t kind;
};

static inline bool origin_makes_block(unsigned kind)
{
    return kind < ORIGIN_FREE;
}

static inline bool origin_ends_process(unsigned kind)
{
    return kind == ORIGIN_EXIT || kind == ORIGIN_EXEC;
}

struct heap_event {
    uint64_t time_ns; // later than that of any event before, in any heap
    // For a new block its size. For a block's end, how many blocks its heap has had since.
    uint64_t value;
    origin_id origin;
};

struct heap {
    char *name;
    uint64_t sample_bytes; // the mean distance between recorded allocations; 0 if all are

    // The blocks, in order of time. Only a reader has them.
    struct packed time_ns;
    struct packed origin;
    struct packed size;
    struct packed lifetime_ns; // 0 if it was never freed
    struct packed end_origin;  // the same
    size_t ended_count;        // of those that have one

    // Over all processes, in estimated bytes.
    uint64_t live_bytes; // after the last event
    uint64_t peak_bytes;
    uint64_t peak_ns;        // when that was first reached
    uint64_t *process_bytes; // an array by process, as far as needed: what it has not freed
};

static inline size_t heap_block_count(const struct heap *heap)
{
    return heap->time_ns.count;
}

// How many allocations of `size` bytes a recorded one stands for.
double heap_sampled_weight(const struct heap *heap, uint64_t size);

// The bytes that a block stands for.
static inline uint64_t heap_estimate_bytes(const struct heap *heap, uint64_t size)
{
    return heap->sample_bytes ? (uint64_t)((double)size * heap_sampled_weight(heap, size) + 0.5)
                              : size;
}

// The allocations that the block in `row` stands for, rounded up or down so that sums are unbiased.
uint64_t heap_estimate_count(const struct heap *heap, size_t row);

struct profile;

// Enters an event in the profile's heaps. Returns false, and changes nothing, if it cannot have
// happened. Its origin must be a row of the profile.
bool heap_apply(struct profile *profile, const struct heap_event *event);
void heap_deinit(struct heap *heap);
