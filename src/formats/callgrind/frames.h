// Turns the places of a call graph into the modules, frames and names of a profile.
#pragma once

#include "formats/callgrind/graph.h"
#include "symbolize/symbolizer.h"

// Returns the frame of each place, for free(). That of place 0 is the marker of a cycle, if any.
// With `naming`, the graph must be fresh from this machine: addresses are looked up in its
// binaries, which adds inlined functions, code and source. Without, all names are the graph's.
frame_id *graph_make_frames(const struct call_graph *graph, bool has_cycles,
                            const struct symbolize_options *naming, struct progress *progress,
                            struct profile *profile);
