// Loads bpf/task_filter.bpf.c, which narrows per-CPU timers to the target inside the kernel. It
// goes away with its descriptors, even if we are killed.
#pragma once

#include "capture/engine.h"

struct task_filter;

// For the target's pids and their descendants, or for its uid.
// With `spares`, it takes the one that is there, and closing it leaves it there.
struct error *task_filter_open(const struct target *target, struct engine_spares *spares,
                               struct task_filter **filter);
void task_filter_close(struct task_filter *filter);
// The program to attach to each timer.
int task_filter_program(const struct task_filter *filter);
// The map of marks, for other programs to share.
int task_filter_marks(const struct task_filter *filter);
// Any thread may call.
bool task_filter_admits(const struct task_filter *filter, uint32_t pid);
