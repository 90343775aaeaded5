// The engine of a malloc trace: a library that is preloaded into the command writes to rings that
// this reads. It takes no samples, and needs nothing of the kernel's that could be forbidden.
#pragma once

#include "capture/engine.h"

extern const struct engine_type preload_engine_type;
