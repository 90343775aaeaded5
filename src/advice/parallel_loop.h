// Whether threads could share the rounds of a loop, as far as its machine code tells.
#pragma once

#include "advice/hot_code.h"

enum loop_outlook {
    // It is counted, each round works on what its counter picks, and none needs the one before.
    LOOP_DIVISIBLE,
    LOOP_REPEATS, // it is counted, but does the same in each round, as steps in time do
    LOOP_CARRIES, // a round needs what the one before worked out
    LOOP_OPEN,    // its rounds are not counted beforehand
};

enum loop_outlook parallel_loop_judge(const struct hot_loop *loop);
