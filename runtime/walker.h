// Walks a thread's stack only as far as it has changed since the last walk.
//
// A walk is slow because each step waits for the one before. So the walker keeps its last stack,
// and as "witnesses" the words that each step read. When it comes to a frame that it had, and the
// witnesses from there to the root are unchanged, the rest of the walk would be the same. Checking
// them takes about a cycle each, and guesses nothing.
#pragma once

#include "rules.h"

enum {
    WALKER_FIRST_CAPACITY = 256,
    WALKER_WITNESSES_OF_STEP = 3,
    WALKER_PAGES = 128,
};

struct level {
    struct unwind_state frame;
    uint32_t witness_count; // of all steps from here to the root
    bool needs_fp;          // for one of those
};

struct step {
    struct unwind_state frame;
    struct unwind_rule rule;
};

struct witness {
    const uint64_t *address;
    uint64_t value;
};

#define WALKER_BYTES_OF_FRAME \
    (sizeof(struct level) + sizeof(struct step) + WALKER_WITNESSES_OF_STEP * sizeof(struct witness))

// A zeroed walker needs only its client to be set up.
struct walker {
    struct level *levels; // the last stack, from the root
    size_t depth;
    struct step *steps; // of the walk under way, from the leaf
    struct witness *witnesses;
    size_t capacity;
    struct rule_client client;
    uint64_t readable_pages[WALKER_PAGES];
    _Alignas(64) char first_storage[WALKER_FIRST_CAPACITY * WALKER_BYTES_OF_FRAME];
};

// Leaves the stack of the frame's caller in `levels`, and returns how many of them stayed as they
// were. A stack that cannot be followed to its root simply starts where the walk ended.
size_t walker_walk(struct walker *walker, const struct call_frame *frame);
