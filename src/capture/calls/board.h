// The counters of one module, in memory that the recorder shares with the target and its forks.
// They outlast either side. Each thread counts in a lane of its own, and so needs no lock.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// Lane 0 is for the threads that find no other, and is counted in with atomic instructions.
#define BOARD_LANES 256
// Each process has a private hash table from a thread to its lane, of 16 bytes a row.
#define BOARD_OWNER_BITS 10
// A flag after it says that threads can be told apart by now.
#define BOARD_READY_OFFSET (16 << BOARD_OWNER_BITS)
#define BOARD_OWNERS_BYTES (BOARD_READY_OFFSET + 1)
// A key holds a return address above this many bits of a function's number.
#define BOARD_FUNCTION_BITS 17
#define BOARD_KEYS_OFFSET 64

// A lane has a counter for each function, and then one for each key.
struct board_shape {
    uint32_t function_count;
    uint32_t key_count; // a power of two; 0 unless calls are counted by caller
};

// The memory holds the number of lanes taken besides lane 0, a hash table of keys, and the lanes.
struct board {
    struct board_shape shape;
    int id; // of System V shared memory, which takes no descriptor in the target
    const _Atomic uint64_t *words;
};

static inline size_t board_lane_bytes(struct board_shape shape)
{
    return (((size_t)shape.function_count + shape.key_count) * sizeof(uint64_t) + 127) & ~127UL;
}

static inline size_t board_lanes_offset(struct board_shape shape)
{
    return 2 * (size_t)BOARD_KEYS_OFFSET + shape.key_count * sizeof(uint64_t);
}

struct board_shape board_choose_shape(size_t function_count, bool by_caller);
struct error *board_open(struct board_shape shape, struct board *board);
void board_close(struct board *board);
// The target can write anything here, so a key is to be checked. 0 for one that is not in use.
uint64_t board_key(const struct board *board, uint32_t index);
// Over all lanes.
uint64_t board_sum(const struct board *board, uint32_t counter);
