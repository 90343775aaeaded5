#include "base/packed.h"

static size_t width_of(uint64_t distance)
{
    return distance ? (size_t)(71 - __builtin_clzll(distance)) / 8 : 0;
}

// Each value is read and written as a whole word, so there is one to spare at the end.
static struct packed_block new_block(uint64_t base, size_t width)
{
    uint64_t mask = width == sizeof mask ? UINT64_MAX : (UINT64_C(1) << 8 * width) - 1;
    return (struct packed_block){base, mask, width,
                                 memory_resize(NULL, PACKED_BLOCK_ROWS * width + sizeof mask)};
}

// A copy of a full block with room for its own values and for `value`. Blocks go by value, so that
// the compiler need not fear that a write changes them.
static struct packed_block fit(struct packed_block old, uint64_t value)
{
    uint64_t least = value, most = value;
    for (size_t i = 0; i < PACKED_BLOCK_ROWS; i++) {
        uint64_t other = packed_block_get(&old, i);
        least = MINIMUM(least, other);
        most = MAXIMUM(most, other);
    }
    struct packed_block block = new_block(least, width_of(most - least));
    for (size_t i = 0; i < PACKED_BLOCK_ROWS; i++) {
        uint64_t distance = packed_block_get(&old, i) - least;
        memcpy(block.data + i * block.width, &distance, sizeof distance);
    }
    return block;
}

void packed_open_block(struct packed *column)
{
    if (!column->count) {
        arrput(column->blocks, new_block(0, sizeof(uint64_t)));
        return;
    }
    struct packed_block open = arrlast(column->blocks);
    arrlast(column->blocks) = fit(open, packed_block_get(&open, 0));
    arrput(column->blocks, open);
}

void packed_set(struct packed *column, size_t row, uint64_t value)
{
    struct packed_block *block = &column->blocks[row / PACKED_BLOCK_ROWS];
    if (value < block->base || value - block->base > block->mask) {
        struct packed_block wider = fit(*block, value);
        free(block->data);
        *block = wider;
    }
    uint8_t *place = block->data + row % PACKED_BLOCK_ROWS * block->width;
    uint64_t word;
    memcpy(&word, place, sizeof word);
    word = (word & ~block->mask) | (value - block->base);
    memcpy(place, &word, sizeof word);
}

size_t packed_count_below(const struct packed *column, uint64_t value)
{
    size_t low = 0, high = column->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (packed_get(column, middle) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void packed_deinit(struct packed *column)
{
    array_each (block, column->blocks)
        free(block->data);
    arrfree(column->blocks);
    column->count = 0;
}
