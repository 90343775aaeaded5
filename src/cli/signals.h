// Takes signals as events, so that a recording can end cleanly and a launched command still gets
// each signal that was meant for it, once.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "capture/launch.h"

enum signal_event {
    SIGNAL_NONE,
    SIGNAL_END,     // Ctrl-C, or a request to terminate
    SIGNAL_SUSPEND, // Ctrl-Z: tidy up, then call signals_suspend()
};

// Blocks them in this thread and those that it starts. Call it after launch_prepare().
void signals_take_over(void);
// What this process sends us goes to our whole process group, and is not to be passed on.
void signals_note_group_sender(pid_t sender);
// Waits up to `timeout_ms`, or until a child ends. `launch` may be NULL.
enum signal_event signals_wait(const struct launch *launch, unsigned timeout_ms);
// In the place of that: a signalfd for them, which does not block. -1 with errno set.
int signals_open_descriptor(void);
// Returns when the job is continued.
void signals_suspend(void);
