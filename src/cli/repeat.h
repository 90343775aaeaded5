// `dogfish record --repeat`.
#pragma once

#include "capture/recorder.h"

// Returns the exit status: that of the last run.
int repeat_record(const struct record_options *options, char *const *command, bool wants_summary);
