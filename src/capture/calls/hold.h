// Stops threads of a running process for as long as a piece of work takes. The caller waits.
#pragma once

#include "capture/calls/tracee.h"

enum hold_kind {
    HOLD_ALL,
    HOLD_ONE_RUNNING, // so that none is woken from a wait
};

// `threads` is an array. The first has its memory open.
typedef struct error *hold_work(struct tracee *threads, void *context);

// Refuses a process that could be harmed by the system calls that tracee_call() has it make.
struct error *hold_check_filter(const struct tracee *tracee);
// Returns the work's error, or why the process could not be held.
struct error *hold_process(uint32_t pid, enum hold_kind kind, hold_work *work, void *context);
