// How the names and marks of zones, frames and counters are encoded and checked.
#pragma once

#include "store/format.h"

// Marks of one thread, in order of time. There can be tens of millions a second, so they are
// encoded as they come, and not from a table. Zeroed, it is empty.
struct mark_batch {
    size_t count; // at most STORE_MAX_CHUNK_ROWS
    uint64_t last_ns;
    struct buffer times;
    struct buffer codes;
    struct buffer values;
};

static inline void mark_batch_add(struct mark_batch *batch, uint64_t time_ns, mark_name_id name,
                                  bool is_end)
{
    buffer_varint(&batch->times, time_ns - batch->last_ns);
    buffer_varint(&batch->codes, (uint64_t)name << 1 | is_end);
    batch->last_ns = time_ns;
    batch->count++;
}

// After the mark of a counter.
static inline void mark_batch_add_value(struct mark_batch *batch, double value)
{
    buffer_append(&batch->values, &value, sizeof value);
}

// Adds the marks of zones to `open`.
void mark_batch_follow(const struct mark_batch *batch, thread_id thread,
                       const struct mark_name *names, struct open_zones *open);
void mark_batch_deinit(struct mark_batch *batch);

size_t mark_names_count(const struct row_encoder *encoder);
void mark_names_encode(struct row_encoder *encoder, size_t row);
bool mark_names_decode(struct row_decoder *decoder);
bool marks_decode(struct row_decoder *decoder);
