// What `record` says on standard error once the file is complete.
#pragma once

#include "capture/recorder.h"

// Reads the file back, so that what is said is true of what was written.
struct error *outcome_write(const char *path, bool wants_summary);
// That would take a malloc trace of many events more time and memory than recording it did. For
// such a one, this says what the finished recorder knows, and returns true.
bool outcome_write_unread(const struct recorder *recorder);
