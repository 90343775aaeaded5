// Sees a recorder through to its end, with the status line and signals (cli/signals.h).
#pragma once

#include "capture/recorder.h"

// Steps the recorder until it is done, or is told to be by a signal; returns true for the latter.
// `launch` may be NULL. `label` says which run this is, as in "run 3 of 10", or is NULL.
bool follow_recorder(struct recorder *recorder, struct launch *launch, const char *label);

// The progress of looking up names, during which another Ctrl-C gives up on downloads.
struct finishing {
    struct progress progress;
    struct progress *bar;
    struct launch *launch; // or NULL
    atomic_bool is_impatient;
};

// Returns the progress to report to.
struct progress *follow_start_finishing(struct finishing *finishing);
void follow_end_finishing(const struct finishing *finishing);
