// The lean recorder: a static executable with the commands `record` and `ctl`, for hosts that have
// no dogfish. Any thread may call.
#pragma once

#include "base/error.h"

// Beside dogfish, or where it is installed. `path` is for free().
struct error *lean_recorder_find(char **path);
