// The counters of one module, in memory that the recorder shares with the target and its forks.
// They outlast either side. Each thread counts in a lane of its own, and so needs no lock.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// Lane 0 is for the threads that find no other, and is counted in with atomic instructions.
#define BOARD_LANES 256
// For the main thread of the process that was patched. The others are taken as they are needed.
#define BOARD_MAIN_LANE 1
// Each process has a private hash table from a thread to its lane, of 16 bytes a row.
#define BOARD_OWNER_BITS 10
// A flag after it says that threads can be told apart by now.
#define BOARD_READY_OFFSET (16 << BOARD_OWNER_BITS)
// And a word tells whether a stack pointer is the main thread's.
#define BOARD_MAIN_OFFSET (BOARD_READY_OFFSET + 8)
#define BOARD_OWNERS_BYTES (BOARD_MAIN_OFFSET + 8)
// A key holds a return address above this many bits of a function's number.
#define BOARD_FUNCTION_BITS 17
#define BOARD_KEYS_OFFSET 64

// A lane has a counter for each function, then one for each key, and then one for each switch.
struct board_shape {
    uint32_t function_count;
    uint32_t key_count; // a power of two; 0 unless calls are counted by caller
    uint32_t switch_count;
};

// The memory holds the number of lanes taken after the main one, a hash table of keys, and the
// lanes.
struct board {
    struct board_shape shape;
    int id; // of System V shared memory, which takes no descriptor in the target
    const _Atomic uint64_t *words;
};

static inline size_t board_lane_bytes(struct board_shape shape)
{
    size_t count = (size_t)shape.function_count + shape.key_count + shape.switch_count;
    return (count * sizeof(uint64_t) + 127) & ~127UL;
}

static inline size_t board_lanes_offset(struct board_shape shape)
{
    return 2 * (size_t)BOARD_KEYS_OFFSET + shape.key_count * sizeof(uint64_t);
}

static inline size_t board_bytes(struct board_shape shape)
{
    return board_lanes_offset(shape) + BOARD_LANES * board_lane_bytes(shape);
}

static inline size_t board_counter_offset(struct board_shape shape, size_t lane, uint32_t counter)
{
    return board_lanes_offset(shape) + lane * board_lane_bytes(shape) + counter * sizeof(uint64_t);
}

// It has no switches.
struct board_shape board_choose_shape(size_t function_count, bool by_caller);
// For the process that thread `tid` is in. The calling thread may have to enter its IPC namespace
// for that, and stays there.
struct error *board_open(struct board_shape shape, uint32_t tid, struct board *board);
void board_close(struct board *board);
// The target can write anything here, so a key is to be checked. 0 for one that is not in use.
uint64_t board_key(const struct board *board, uint32_t index);
// Over all lanes.
uint64_t board_sum(const struct board *board, uint32_t counter);
// How many have been taken, lane 0 among them.
size_t board_lane_count(const struct board *board);
uint64_t board_count(const struct board *board, size_t lane, uint32_t counter);
