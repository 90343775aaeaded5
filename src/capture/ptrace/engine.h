// The engine that needs no privilege: it stops threads with ptrace to take their stacks.
#pragma once

#include "capture/engine.h"

extern const struct engine_type ptrace_engine_type;
