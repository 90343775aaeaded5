// Which words of a stack can be read. Unwind data can be wrong, and must not crash the program.
#pragma once

#include "system.h"

enum { READABLE_PAGES = 128 };

// Zeroed, it knows of none.
struct readable {
    uint64_t start; // of the run of known pages that was last used
    uint64_t span;  // a word can be read at any address less than this far from there
    uint64_t pages[READABLE_PAGES]; // their numbers, inverted
};

// Asks the kernel, if need be.
bool readable_learn(struct readable *readable, uint64_t address);

INLINE bool readable_has(struct readable *readable, uint64_t address)
{
    return LIKELY(address - readable->start < readable->span) || readable_learn(readable, address);
}
