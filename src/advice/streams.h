// The accesses of an innermost loop that move through memory by a stride.
#pragma once

#include "advice/observed.h"

// Past that, comparing each with each would take too long, and a loop has none.
enum { MOST_STREAMS = 256 };

struct stream {
    uint32_t step;
    const struct access *access;
    const struct access_summary *observed; // may be NULL
    uint64_t stride_bytes;                 // either way; 0 if it is only known not to change
    bool is_backward;
};

// An array, for arrfree(). It leaves out the stack frame, and whatever stands still.
struct stream *review_streams(const struct review *review, const struct hot_loop *loop);
// Whether two lie a fixed distance apart, as in one array or struct; then how far `b` is ahead.
bool streams_are_abreast(const struct hot_function *function, const struct stream *a,
                         const struct stream *b, int64_t *distance_bytes);
