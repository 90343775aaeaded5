// Makes the spans of a profile that was just read fit for queries.
#pragma once

#include "model/profile.h"

// Afterwards each series is in order of time, spans of one series on one thread do not overlap
// whatever the file said, every span that a metric weighs has a stack, and a profile with runs has
// its SERIES_WALL. Call it once, before index_init().
void spans_prepare(struct profile *profile);

// The stacks for the time in runs that no sample speaks for.
struct wall_fillers {
    stack_id unsampled;
    stack_id held; // in the stops of ptrace; 0 if the recording has none
};

// For spans.c: fills `wall` with the waits, and with the samples stretched over the runs.
void wall_derive(const struct profile *profile, struct wall_fillers fillers, struct series *wall);
