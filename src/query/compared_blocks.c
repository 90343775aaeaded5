#include "query/compared_blocks.h"

#include <math.h>

#include "query/heap_basis.h"

// One recording may have passed over the smallest blocks that another met.
static void level_sides(struct comparison *comparison)
{
    double per_byte = 0;
    array_each (side, comparison->sides)
        per_byte = fmax(per_byte, side->sample_size / (double)side->analysis->heap->sample_bytes);
    array_each (side, comparison->sides)
        side->sample_size = per_byte * (double)side->analysis->heap->sample_bytes;
}

// The part of a side's `sample_size` that the samples of a measure weigh there.
static double find_scale(const struct comparison *comparison, const struct measure *measure,
                         size_t side, uint64_t squares)
{
    const struct compared_side *of = &comparison->sides[side];
    double sum = comparison_mean(comparison, measure, side) * (double)of->run_count;
    return sum > 0 ? (double)squares / sum / of->sample_size : 0;
}

// For the same reason, the coarsest samples that a function has anywhere hold for all sides.
static void scale_functions(struct comparison *comparison)
{
    for (size_t side = 0; side < arrlenu(comparison->sides); side++) {
        const struct grouping *grouping = &comparison->match.sides[side].grouping;
        AUTO_FREE struct cost *squares =
            heap_basis_squares(comparison->sides[side].analysis, grouping);
        array_each (row, comparison->functions) {
            struct cost own = row->key < grouping->count ? squares[row->key] : (struct cost){0};
            struct measure *self = &row->self.measure, *total = &row->total.measure;
            self->sample_scale =
                fmax(side ? self->sample_scale : 0, find_scale(comparison, self, side, own.self));
            total->sample_scale = fmax(side ? total->sample_scale : 0,
                                       find_scale(comparison, total, side, own.total));
        }
    }
}

void compared_blocks_size_samples(struct comparison *comparison)
{
    array_each (side, comparison->sides)
        if (!side->analysis->metric.is_estimate || side->analysis->metric.unit == METRIC_BYTES)
            return;
    level_sides(comparison);
    scale_functions(comparison);
}
