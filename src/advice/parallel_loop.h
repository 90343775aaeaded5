// Whether threads could share the rounds of a loop, as far as its machine code tells.
#pragma once

#include "advice/hot_code.h"

// It is counted, each round works on what its counter picks (as steps in time do not), and none is
// seen to need the one before. What it calls is not looked into.
bool parallel_loop_is_divisible(const struct review *review, const struct hot_loop *loop);
// Whether one of a function's loops spends time on random numbers or on a stream, which must keep
// their order. For loop 0 it is of the whole function, and a store to a global variable counts too.
bool parallel_function_keeps_state(const struct hot_function *function, uint32_t loop);
