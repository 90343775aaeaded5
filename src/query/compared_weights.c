#include "query/compared_weights.h"

#include <math.h>

#include "query/compared_side.h"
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

// By key, for free(): the squared weights of an event's samples, in units of `sample_size` so that
// they fit.
static struct cost *find_event_squares(const struct compared_side *side,
                                       const struct grouping *grouping)
{
    const struct analysis *analysis = side->analysis;
    AUTO_FREE uint64_t *squares = ALLOCATE(uint64_t, analysis->calls->stack_count);
    for (size_t row = analysis->filter.first; row < analysis->filter.end; row++) {
        double weight = (double)analysis_weight(analysis, row);
        squares[analysis->filter.series->stack[row]] +=
            (uint64_t)(weight * weight / side->sample_size);
    }
    CLEANUP(analysis_deinit) struct analysis squared;
    analysis_init_by_stack(&squared, analysis, squares);
    return analysis_costs(&squared, grouping);
}

// The part of a side's `sample_size` that the samples of a measure weigh there. A light sample of
// an event might have been passed over by a heavy one, so that is no less than all.
static double find_scale(const struct comparison *comparison, const struct measure *measure,
                         size_t side, uint64_t squares)
{
    const struct compared_side *of = &comparison->sides[side];
    double sum = comparison_mean(comparison, measure, side) * (double)of->run_count;
    double part = sum > 0 ? (double)squares / sum : 0;
    return of->analysis->heap ? part / of->sample_size : fmax(1, part);
}

// For the same reason, the coarsest samples that a function has anywhere hold for all sides.
static void scale_functions(struct comparison *comparison)
{
    for (size_t side = 0; side < arrlenu(comparison->sides); side++) {
        const struct grouping *grouping = &comparison->match.sides[side].grouping;
        const struct compared_side *of = &comparison->sides[side];
        AUTO_FREE struct cost *squares = of->analysis->heap
                                             ? heap_basis_squares(of->analysis, grouping)
                                             : find_event_squares(of, grouping);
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

void compared_weights_size_samples(struct comparison *comparison)
{
    const struct heap *heap = comparison->sides->analysis->heap;
    array_each (side, comparison->sides)
        if (!compared_side_is_estimate(side) || side->analysis->metric.unit != METRIC_COUNT ||
            comparison->counts_samples || !side->analysis->heap != !heap)
            return;
    if (heap)
        level_sides(comparison);
    scale_functions(comparison);
}
