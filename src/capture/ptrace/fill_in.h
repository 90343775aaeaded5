// The perf engine with the tracer beside it, which adds what an ordinary user's perf events cannot
// show in a trace: system calls, and the stacks of blocked threads.
#pragma once

#include "capture/engine.h"

// Where the request is for such a trace, `*engine` becomes one that owns it. If ptrace is refused,
// it stays as it is, and `run` says why.
void fill_in_open(const struct engine_request *request, struct run *run, struct engine **engine);
