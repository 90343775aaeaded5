// What stands for time in a simulation, which has no clock: rough cycles, from its counts.
#pragma once

#include "advice/rule.h"

enum { SIMULATED_BRANCH_MISS_CYCLES = 15 };

// The review owns it. NULL unless the recording has simulated instructions.
const struct analysis *review_simulated_time(struct review *review);
