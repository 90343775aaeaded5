// Notes the moment at which a process ends, on a thread of its own, as the recorder may be busy
// then. One thread calls these; block signals before starting it.
#pragma once

#include <stdint.h>
#include <sys/types.h>

struct stopwatch;

// NULL where the kernel gives no pidfd or no thread.
struct stopwatch *stopwatch_start(pid_t pid);
// Frees it, and returns that moment as clock_now_ns() had it, or UINT64_MAX if it saw none.
// `stopwatch` may be NULL.
uint64_t stopwatch_stop(struct stopwatch *stopwatch);
