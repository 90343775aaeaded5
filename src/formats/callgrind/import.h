// Makes a profile of a call graph: a series for each metric, and exact call counts with callers.
#pragma once

#include "formats/callgrind/metrics.h"
#include "formats/foreign.h"
#include "symbolize/symbolizer.h"

// The graph must have rows, and the profile nothing but facts. `metrics` is an array. For `naming`,
// see frames.h.
void graph_import(const struct call_graph *graph, const struct graph_metric *metrics,
                  const struct symbolize_options *naming, struct progress *progress,
                  struct profile *profile);
// The caches that were simulated, in words, for free(); or NULL.
char *graph_describe_caches(const struct call_graph *graph);
