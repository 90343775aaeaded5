// Writes to a pipe whose reader may have stalled, for a process that blocks the signals which would
// end it. Any thread may call.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { PIPE_PATIENCE_SECONDS = 5 };

// Waits for as long as it takes. But with one of base/endings.h pending, it fails with
// ETIMEDOUT once nothing has been read for PIPE_PATIENCE_SECONDS. Returns false with errno set.
bool pipe_write_fully(int descriptor, const void *data, size_t size);
