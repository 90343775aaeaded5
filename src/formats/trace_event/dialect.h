// What dogfish adds to the trace-event files that it writes, so that it can read them back.
#pragma once

// Starts the category of events that are only there to be looked at.
#define DIALECT_CATEGORY "dogfish."
// The stacks as slices. The same are in "samples", with their weights.
#define DIALECT_STACKS DIALECT_CATEGORY "stack"
#define DIALECT_NOTICES DIALECT_CATEGORY "notice"
#define DIALECT_FRAMES DIALECT_CATEGORY "frame"

// Beside the name of a process or a thread: its pid or tid in the recording.
#define DIALECT_REAL_ID "real_id"
// Beside the name of a further lane of a thread: the tid of the first.
#define DIALECT_FIRST_LANE "first_lane"
// Beside the name of a stack frame that is the kernel's.
#define DIALECT_KERNEL "kernel"
// Among the arguments of a zone whose start or end was not seen.
#define DIALECT_UNFINISHED "unfinished"
