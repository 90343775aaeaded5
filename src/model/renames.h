// Generated code is named after its samples are written: runtimes buffer what they say of it, and
// one address holds different code in each process and at each time. So stacks have the bare
// address, and a rename says which frame that stood for.
#pragma once

#include "model/ids.h"

struct profile;

// For its pid and frame, it replaces what earlier rows say of `since_ns` and later.
struct rename {
    uint32_t pid;
    frame_id frame;
    frame_id meant;
    uint64_t since_ns; // since the start, before anything was dropped
};

// Gives each sample and span of a whole profile the stack that was meant, and empties the renames.
void renames_apply(struct profile *profile);
