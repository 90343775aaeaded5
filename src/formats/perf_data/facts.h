// Tells the profile what was recorded, where, and how far it can be trusted.
#pragma once

#include "formats/perf_data/branches.h"
#include "formats/perf_data/stream.h"

// `first_program` is empty if none was seen to start.
void facts_describe_run(const struct modules *modules, const char *first_program);
void facts_describe_ending(const struct modules *modules, struct stream_result result);
void facts_describe_stacks(const struct stacks *stacks);
void facts_describe_calls(const struct branches *branches);
