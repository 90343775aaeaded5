// perf keeps its own command line, of which the program's is the end.
#pragma once

#include "model/profile.h"

// Leaves of `run->command` what follows "--", or else what starts with the program in `run->title`.
// With neither, it stays as it is.
void perf_command_drop_recorder(struct run *run);
