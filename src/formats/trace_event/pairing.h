// Makes whole slices of what the file has for a thread or an asynchronous operation.
#pragma once

#include "formats/trace_event/trace.h"

// Moves the edges into the slices. Those that have no end last until `last_ns`, or with INT64_MIN
// until the strand's last event. Afterwards they are in order of start, the outer first.
void pairing_close(struct trace *trace, struct strand *strand, int64_t last_ns);
