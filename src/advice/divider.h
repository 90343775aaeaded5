// Loops that go as fast as the processor can divide. Their divisions run ahead of the rest of a
// round, so samples fall on what waits for the quotients, and only the code shows the cause.
#pragma once

#include "advice/loop_shape.h"

// For how long one division or square root keeps the next from starting.
enum { DIVISION_CYCLES = 4 };

// All is 0 for a loop that something else holds up, or that is not plain enough to tell.
struct divider_load {
    uint32_t count;      // of the floating-point divisions and roots in a round
    double other_cycles; // the least that a round would take without them
    uint64_t blame;      // what samples show of them
    uint64_t excess;     // the loop's time beyond `other_cycles`
};

struct divider_load divider_load_of(struct review *review, const struct hot_loop *loop);
