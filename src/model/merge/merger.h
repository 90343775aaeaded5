// Merges recordings by time into one profile: the ranks of a job, or several hosts. Names, frames
// and stacks are folded as each comes, and its events wait until all clocks are known. Time and
// memory grow with the events. One thread at a time.
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "model/profile.h"

struct merger;

// Borrows the profile, which must be empty.
struct merger *merger_create(struct profile *profile);
void merger_destroy(struct merger *merger);

// Whether a profile, as it was just read, can be merged with anything.
struct error *merger_check(const struct profile *part, const char *name);
// Takes over one that can, and leaves it zeroed.
void merger_add(struct merger *merger, struct profile *part, const char *name);
// Notes a file that could not be used.
void merger_leave_out(struct merger *merger, const char *name, const char *reason);
// Fails if they make no sense together. At least one must have been added. The events of a malloc
// trace are left in `heap_events`, as for a writer.
struct error *merger_finish(struct merger *merger, struct progress *progress);
// Enters those in the heaps, as a reader would.
void merger_apply_heap_events(struct profile *profile);
