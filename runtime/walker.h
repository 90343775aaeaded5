// Walks a thread's stack only as far as it has changed since the last walk.
//
// A walk is slow because each step waits for the one before. So the walker keeps its last stack.
// When it comes to a frame that it had, and the words that the steps from there to the root rested
// on are unchanged, the rest of the walk would be the same. Checking a word takes about a cycle,
// and guesses nothing.
#pragma once

#include "readable.h"
#include "rules.h"

enum { WALKER_FIRST_CAPACITY = 256, WALKER_WITNESSES_OF_STEP = 2 };

// A frame. Most steps rest on one word alone: the caller's pc, which lies just below its sp.
struct level {
    uint64_t sp;
    uint64_t pc;
};

// Any other word that a step rested on, such as a saved frame pointer.
struct witness {
    uint64_t address;
    uint64_t value;
    size_t level; // that the step was taken from
};

// The last stack from the root, and the walk under way from the leaf.
#define WALKER_BYTES_OF_FRAME \
    (2 * (sizeof(struct level) + WALKER_WITNESSES_OF_STEP * sizeof(struct witness)))

// A zeroed walker needs only its client to be set up.
struct walker {
    struct level *levels;
    size_t depth;
    struct witness *witnesses;
    size_t witness_count;
    struct level *new_levels;
    struct witness *new_witnesses;
    size_t capacity;
    struct readable readable;
    struct rule_client client;
    _Alignas(64) char first_storage[WALKER_FIRST_CAPACITY * WALKER_BYTES_OF_FRAME];
};

static inline void walker_forget(struct walker *walker)
{
    walker->depth = walker->witness_count = 0;
}

// Leaves the stack of the frame's caller in `levels`, and returns how many of them stayed as they
// were. A stack that cannot be followed to its root simply starts where the walk ended.
size_t walker_walk(struct walker *walker, const struct call_frame *frame);
