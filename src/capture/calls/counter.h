// Counts the calls of a command, or of running processes. Once patched, a program depends on
// nothing of the recorder's. All calls come from the recorder's thread.
#pragma once

#include "capture/launch.h"
#include "capture/target.h"
#include "capture/tasks.h"

struct counter_options {
    char **libraries; // an array: the modules to count in, besides the executable
    bool by_caller;
    bool is_exact; // however much it costs; counting by caller always is
};

struct counter;

// Has the command exec, and patches it before any of it has run; or with no `launch`, patches the
// target's processes. What could not be patched is no error, but a fact of the run.
struct error *counter_prepare(const struct target *target, struct launch *launch,
                              const struct counter_options *options, struct tasks *tasks,
                              struct counter **counter);
// Takes the place of launch_release().
void counter_release(struct counter *counter);

// The rest do nothing for a NULL counter.

// Follows the tasks into new processes and modules, and makes the hottest functions cheaper.
void counter_tend(struct counter *counter);
// Adds the calls since the last reading to the profile, or drops them. Estimates lag by a few
// milliseconds, unless it waits for them.
void counter_read(struct counter *counter, bool keeps, bool waits);
void counter_see_exec(struct counter *counter, const struct event *event);
// After the last reading. Takes the patches out of the processes that still run.
void counter_finish(struct counter *counter);
// Before the catalog goes.
void counter_destroy(struct counter *counter);
