#include "query/heap_totals.h"

static void add_block(struct heap_totals *totals, const struct block_choice *choice, size_t row,
                      bool is_new)
{
    const struct heap *heap = choice->heap;
    struct block_sum block = blocks_weigh(heap, row);
    uint64_t lifetime_ns = packed_get(&heap->lifetime_ns, row);
    if (is_new)
        blocks_add(&totals->allocated, block);
    if (is_new && blocks_is_short_lived(choice, row))
        blocks_add(&totals->short_lived, block);
    if (!lifetime_ns)
        blocks_add(&totals->leaked, block);
    else if (choice->profile->origins[packed_get(&heap->end_origin, row)].kind ==
             ORIGIN_UNSEEN_FREE)
        totals->unseen_frees += block.count;
    else
        totals->frees += block.count;
}

static uint64_t sum_peak(const struct block_choice *choice, const bool *is_kept)
{
    AUTO_FREE struct block_sum *sums = blocks_sum(choice);
    uint64_t bytes = 0;
    for (origin_id id = 1; id < arrlenu(choice->profile->origins); id++)
        bytes += is_kept[id] ? sums[id].bytes : 0;
    return bytes;
}

struct heap_totals heap_totals_make(struct block_choice *choice, const struct call_table *calls)
{
    const struct profile *profile = choice->profile;
    const struct heap *heap = choice->heap;
    AUTO_FREE bool *is_kept = ALLOCATE(bool, arrlenu(profile->origins));
    bool keeps_all = !choice->cover;
    for (origin_id id = 1; id < arrlenu(profile->origins); id++) {
        is_kept[id] = blocks_origin_has(choice, id, ORIGIN_PASSES) &&
                      call_table_keeps(calls, profile->origins[id].stack);
        keeps_all &= is_kept[id];
    }
    struct heap_totals totals = {0};
    blocks_choose(choice, BLOCKS_ALLOCATED);
    for (size_t row = choice->first; row < choice->end; row++) {
        uint64_t origin = packed_get(&heap->origin, row);
        if (is_kept[origin] && blocks_is_in_zones(choice, row))
            add_block(&totals, choice, row, blocks_origin_has(choice, origin, ORIGIN_IS_NEW));
    }
    blocks_choose(choice, BLOCKS_AT_PEAK);
    totals.peak_ns = choice->moment_ns;
    totals.peak_bytes =
        keeps_all && totals.peak_ns == heap->peak_ns ? heap->peak_bytes : sum_peak(choice, is_kept);
    return totals;
}
