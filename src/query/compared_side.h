// What a recording's metric rests on, and so how far it can be off. For the files that make a
// comparison.
#pragma once

#include "query/comparison.h"
#include "query/metric_match.h"

struct gauge compared_side_gauge(const struct analysis *analysis);
// Whether its metric is CPU time, by whatever name.
bool compared_side_is_cpu_time(const struct analysis *analysis);
// Whether its counts or bytes were scaled up from samples.
bool compared_side_is_estimate(const struct compared_side *side);
// Whether the recording lacks the rest of its only run, though nobody asked for that.
bool compared_side_is_cut(const struct compared_side *side);
// Whether it holds only what fell between two moments, by the recording's or the query's choice.
// How much of the work that is, no file tells.
bool compared_side_is_stretch(const struct compared_side *side);
// For how long it was recording, in the range of the query and in one run.
uint64_t compared_side_recorded_ns(const struct compared_side *side);
// Adds to `sides`, `run_count` and `is_timed`, once the unit is known.
void compared_side_add(struct comparison *comparison, const struct analysis *analysis);
