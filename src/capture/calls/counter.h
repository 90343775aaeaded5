// Counts the calls of a launched command. Its functions are patched before any has run, and from
// then on it depends on nothing of the recorder's. All calls come from the recorder's thread.
#pragma once

#include "capture/launch.h"
#include "capture/tasks.h"

struct counter_options {
    char **libraries; // an array: those to count in, besides the executable
    bool by_caller;
};

struct counter;

// These two take the place of launch_release(). The first has the command exec, and patches it.
// What could not be patched is no error, but a fact of the run.
struct error *counter_prepare(struct launch *launch, const struct counter_options *options,
                              struct tasks *tasks, struct counter **counter);
void counter_release(struct counter *counter);

// The rest do nothing for a NULL counter.

// Adds the calls since the last reading to the profile, or drops them.
void counter_read(struct counter *counter, bool keeps);
// Before the tasks learn of an EVENT_EXEC.
void counter_see_exec(struct counter *counter, const struct event *event);
// After the last reading.
void counter_finish(struct counter *counter);
// Before the catalog goes.
void counter_destroy(struct counter *counter);
