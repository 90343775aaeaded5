// Makes the slices of each thread nest, and then enters all of them in order of time: as zones, and
// as stacks that are weighed by the time in no slice further in.
#pragma once

#include "formats/trace_event/trace.h"

// What a slice becomes. It takes the slice's place, as there may be a hundred million.
struct nested_slice {
    uint64_t start_ns; // as the profile counts it
    uint64_t duration_ns;
    uint64_t self_ns;  // outside the zones in it
    node_id node;      // 0 if it has no duration
    mark_name_id zone; // 0 if there were too many names
    bool is_unfinished;
    bool is_recursive;
};

// For slices that pairing_close() has seen to. Fills in `nested` of each thread.
void nesting_settle(struct trace *trace);
// The threads from `first_lane` on hold asynchronous slices, which have a metric of their own.
void nesting_enter(struct trace *trace, uint32_t first_lane);
