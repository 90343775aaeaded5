// What `record` says on standard error once the file is complete, and how it and `stat` end.
#pragma once

#include "capture/recorder.h"

// Reads the file back, so that what is said is true of what was written.
struct error *outcome_write(const char *path, bool wants_summary);
// That would take a malloc trace of many events more time and memory than recording it did. For
// such a one, this says what the finished recorder knows, and returns true.
bool outcome_write_unread(const struct recorder *recorder);

// Reports `error`, waits for the command, and returns the exit status; both may be NULL. `work` is
// what to say has ended if the command runs on, such as "The recording".
int outcome_conclude(struct error *error, struct launch *launch, const char *work);
