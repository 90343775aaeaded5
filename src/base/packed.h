// A column of integers, each in as few bytes as its neighbours need, with access by row. A zeroed
// column is empty. One thread at a time, or any number that only read.
#pragma once

#include <string.h>

#include "base/array.h"

enum { PACKED_BLOCK_ROWS = 4096 };

struct packed_block {
    uint64_t base; // what is stored is the distance from it
    uint64_t mask;
    size_t width; // in bytes
    uint8_t *data;
};

struct packed {
    struct packed_block *blocks; // an array; the last one holds whole words until it is full
    size_t count;
};

static inline uint64_t packed_block_get(const struct packed_block *block, size_t index)
{
    uint64_t word;
    memcpy(&word, block->data + index * block->width, sizeof word);
    return block->base + (word & block->mask);
}

static inline uint64_t packed_get(const struct packed *column, size_t row)
{
    return packed_block_get(&column->blocks[row / PACKED_BLOCK_ROWS], row % PACKED_BLOCK_ROWS);
}

// For packed_add().
void packed_open_block(struct packed *column);

static inline void packed_add(struct packed *column, uint64_t value)
{
    if (column->count % PACKED_BLOCK_ROWS == 0)
        packed_open_block(column);
    uint8_t *data = column->blocks[column->count / PACKED_BLOCK_ROWS].data;
    memcpy(data + column->count++ % PACKED_BLOCK_ROWS * sizeof value, &value, sizeof value);
}

// Cheapest for values that only grow.
void packed_set(struct packed *column, size_t row, uint64_t value);
// For a column in ascending order: how many values are below `value`.
size_t packed_count_below(const struct packed *column, uint64_t value);
void packed_deinit(struct packed *column);
