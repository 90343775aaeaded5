// The accesses of an innermost loop that move through memory by a stride.
#pragma once

#include "advice/observed.h"

// Past that, comparing each with each would take too long, and a loop has none.
enum { MOST_STREAMS = 256 };

struct stream {
    uint32_t step;
    const struct access *access;
    const struct access_summary *observed; // may be NULL
    uint64_t stride_bytes;                 // either way; 0 where unknown
    // Where it takes the same element of one row after another, through their pointers, as
    // rows[i][j] does in a loop over i: what j is kept in, and the bytes that each unit of it adds.
    value_id column;
    uint8_t column_scale;
};

// An array, for arrfree(). It leaves out the stack frame, and whatever stands still.
struct stream *review_streams(const struct review *review, const struct hot_loop *loop);
// Whether two lie a fixed distance apart, as in one array or struct; then how far `b` is ahead.
bool streams_are_abreast(const struct hot_function *function, const struct stream *a,
                         const struct stream *b, int64_t *distance_bytes);
// How an outer loop moves its address, or its place in each row.
struct trend stream_trend(const struct hot_loop *loop, const struct stream *stream);
// A counter may be advanced in the midst of a round. This goes back to the one that the round began
// with, and adds to `offset` what it was advanced by, times `scale`.
value_id stream_undo_increments(const struct hot_loop *loop, value_id value, int64_t scale,
                                int64_t *offset);
