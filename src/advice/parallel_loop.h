// Whether threads could share the rounds of a loop, as far as its machine code tells.
#pragma once

#include "advice/hot_code.h"

// It is counted, each round works on what its counter picks (as steps in time do not), and none is
// seen to need the one before. What it calls is not looked into.
bool parallel_loop_is_divisible(const struct hot_loop *loop);
