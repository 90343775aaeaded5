// The time samples of a merged file, which can be a hundred million. Each block has columns of
// fixed width, and stands alone, so that blocks are decoded on all cores. One thread at a time.
#pragma once

#include <zstd.h>

#include "store/format.h"

#define SAMPLE_BLOCK_TAG "SBLK"

// Appends the payload for the rows from `first` on, and returns how many it took.
size_t sample_block_encode(const struct series *series, size_t first, ZSTD_CCtx *compressor,
                           struct buffer *payload);

struct sample_block;

// Blocks that have been read, and wait to be decoded together. Zeroed, it has none.
struct sample_batch {
    struct sample_block *blocks; // an array, whose buffers are used again
    size_t count;
};

// Swaps `stored`, whose size is that of the payload, for a spare buffer. Returns its number of
// rows, or 0 if it is no block.
size_t sample_batch_add(struct sample_batch *batch, struct buffer *stored, uint64_t file_offset);
bool sample_batch_is_full(const struct sample_batch *batch);
// Adds their samples to the profile, and empties the batch. If a block is damaged, it stops there,
// sets `file_bytes` to its offset and returns false.
bool sample_batch_decode(struct sample_batch *batch, struct profile *profile);
void sample_batch_deinit(struct sample_batch *batch);
