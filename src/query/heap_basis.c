#include "query/heap_basis.h"

#include <math.h>

#define MOST_SQUARE 0x1p62

// Twice the standard error. The samples tell nothing of small blocks that were all passed over, so
// both allow for one more interval of those. A count is also no better than its number of samples.
static uint64_t margin_of(const struct heap *heap, const struct metric *metric, uint64_t samples,
                          double total, double variance)
{
    if (total <= 0)
        return 0;
    enum { SMALL_BLOCK_BYTES = 32 };
    double unseen = pow((double)heap->sample_bytes / SMALL_BLOCK_BYTES, 2);
    variance = metric->unit == METRIC_BYTES
                   ? variance + pow((double)heap->sample_bytes, 2)
                   : fmax(fmax(variance, unseen), total * total / (double)samples);
    return (uint64_t)lround(fmax(1, 200 * sqrt(variance) / total));
}

// Each block was sampled by itself, with a chance of 1 in its weight, so variances add up.
struct heap_basis heap_basis_of(const struct profile *profile, const struct call_table *calls,
                                const struct query *query, const struct metric *metric)
{
    struct heap_basis basis = {0};
    const struct heap *heap = profile->heaps;
    error_free(blocks_find_heap(profile, query, &heap));
    if (!heap->sample_bytes)
        return basis;
    CLEANUP(blocks_deinit) struct block_choice choice;
    error_free(metric_choose_blocks(metric, profile, query, &choice));
    double total = 0, variance = 0;
    for (size_t row = choice.first; row < choice.end; row++) {
        origin_id origin = blocks_origin(&choice, row);
        if (!origin || !call_table_keeps(calls, profile->origins[origin].stack))
            continue;
        uint64_t size = packed_get(&heap->size, row);
        double weight = heap_sampled_weight(heap, size);
        double value = (double)metric_weigh(metric, (struct block_sum){1, size});
        total += value * weight;
        variance += value * value * weight * (weight - 1);
        basis.samples++;
    }
    basis.margin_percent = margin_of(heap, metric, basis.samples, total, variance);
    return basis;
}

struct cost *heap_basis_squares(const struct analysis *analysis, const struct grouping *grouping)
{
    const struct profile *profile = analysis->index->profile;
    CLEANUP(blocks_deinit) struct block_choice choice;
    error_free(metric_choose_blocks(&analysis->metric, profile, analysis->query, &choice));
    AUTO_FREE uint64_t *squares = ALLOCATE(uint64_t, analysis->calls->stack_count);
    for (size_t row = choice.first; row < choice.end; row++) {
        origin_id origin = blocks_origin(&choice, row);
        double weight = heap_sampled_weight(analysis->heap, packed_get(&analysis->heap->size, row));
        if (origin)
            squares[profile->origins[origin].stack] +=
                (uint64_t)ceil(fmin(weight * weight, MOST_SQUARE));
    }
    CLEANUP(analysis_deinit) struct analysis squared;
    analysis_init_by_stack(&squared, analysis, squares);
    return analysis_costs(&squared, grouping);
}
