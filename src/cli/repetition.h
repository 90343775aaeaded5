// A recording of several runs of a command, made one run at a time. Any number may be open at once,
// from one thread. Nothing of them works in the background, so none disturbs another's run.
//
// The first one that is opened notes the signals and limits that every command will start with, and
// then takes signals over (cli/signals.h): do not change any before.
#pragma once

#include "capture/recorder.h"

struct repetition_request {
    // As for `record`, and borrowed until it is closed. Its `launch` and its target's pids are not
    // used; its `output_path` is NULL for a new name.
    const struct record_options *options;
    char *const *command; // the same
    bool is_quiet;        // the command's standard input, output and error are /dev/null
    uint64_t pairing;     // as in struct run
};

enum run_fate {
    RUN_SUCCEEDED,   // or it failed, and the options ignore that
    RUN_FAILED,      // its `ending` says how
    RUN_INTERRUPTED, // by Ctrl-C, a pause or the limit of events
};

// A run that has not succeeded does not count, and none may follow it.
struct run_result {
    enum run_fate fate;
    struct repeat row; // without its place in the profile. Of a warm-up, only time and ending
};

struct repetition;

// Refuses options that cannot be repeated.
struct error *repetition_open(const struct repetition_request *request,
                              struct repetition **repetition);
// Runs the command once, unrecorded. For these two, a command that cannot be run is an error, and
// `result` then has the ending that a shell would give it.
struct error *repetition_warm_up(struct repetition *repetition, struct run_result *result);
struct error *repetition_add_run(struct repetition *repetition, struct run_result *result);
// Looks up the names of all runs, and completes the file. No run may follow.
struct error *repetition_finish(struct repetition *repetition);
// NULL until a run has been recorded: before that there is no file.
const char *repetition_path(const struct repetition *repetition);
// It may be NULL.
void repetition_close(struct repetition *repetition);
