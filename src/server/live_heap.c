#include "server/live_heap.h"

// Makes each value of a full block of rows `value`, which takes no room.
static void forget(struct packed *column, size_t block, uint64_t value)
{
    free(column->blocks[block].data);
    column->blocks[block] = (struct packed_block){value, .data = memory_zeroed(1, sizeof value)};
}

static bool are_all_freed(const struct heap *heap, size_t block)
{
    for (size_t row = block * PACKED_BLOCK_ROWS; row < (block + 1) * PACKED_BLOCK_ROWS; row++)
        if (!packed_get(&heap->end_origin, row))
            return false;
    return true;
}

// To end a block, the reader needs its origin and size, and that it has not ended before. A block
// of rows that it has touched since the last call has times or lifetimes again.
static void shrink(struct heap *heap)
{
    for (size_t block = 0; block + 1 < arrlenu(heap->time_ns.blocks); block++) {
        if (!heap->time_ns.blocks[block].width && !heap->lifetime_ns.blocks[block].width)
            continue;
        forget(&heap->time_ns, block, 0);
        forget(&heap->lifetime_ns, block, 0);
        if (!are_all_freed(heap, block))
            continue;
        forget(&heap->origin, block, 0);
        forget(&heap->size, block, 0);
        forget(&heap->end_origin, block, 1);
    }
}

void live_heap_catch_up(struct live_heap *live, struct profile *profile,
                        struct live_weights *weights)
{
    const struct heap *heap = &profile->heaps[HEAP_MALLOC];
    for (; live->counted < heap_block_count(heap); live->counted++) {
        const struct origin *origin = &profile->origins[packed_get(&heap->origin, live->counted)];
        uint64_t bytes = heap_estimate_bytes(heap, packed_get(&heap->size, live->counted));
        live_weights_add(weights, profile,
                         (struct live_event){origin->stack, origin->thread,
                                             packed_get(&heap->time_ns, live->counted), bytes});
        live->bytes += bytes;
        live->allocations += heap_estimate_count(heap, live->counted);
    }
    array_each (each, profile->heaps)
        shrink(each);
}
