// Whether threads could share the rounds of a loop, as far as its machine code tells.
#pragma once

#include "advice/hot_code.h"

// It is counted, each round works on what its counter picks (as steps in time do not), and none is
// seen to need the one before.
bool parallel_loop_is_divisible(struct review *review, const struct hot_loop *loop);
// Whether each run of it is seen to do enough for threads to pay.
bool parallel_loop_is_long(const struct review *review, const struct hot_loop *loop);

// Whether all that a loop calls is known to leave nothing behind but its result.
bool parallel_calls_are_harmless(struct review *review, const struct hot_loop *loop);
// Whether the code from a step on soon ends the program or throws.
bool parallel_gives_up(const struct routine *routine, uint32_t step);
// The loop around one, past those that the compiler made from the same line. May be NULL.
const struct hot_loop *parallel_outer_loop(const struct review *review,
                                           const struct hot_loop *loop);
