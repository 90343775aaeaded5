#include "query/draws.h"

#include <math.h>

#include "base/array.h"

static bool starts_stop(const struct series *series, size_t row)
{
    return !row || series->time_ns[row] != series->time_ns[row - 1] ||
           series->thread[row] != series->thread[row - 1];
}

// Stops of uneven weight are worth fewer than their number: the square of the sum of the weights,
// over the sum of their squares.
double draws_size(const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    const struct series *series = &profile->series[0];
    if (!profile->run.sampled_stops)
        return 1;
    const struct sample_filter *filter = &analysis->filter;
    double stops = 0, weight = 0, sum = 0, squares = 0;
    for (size_t row = 0; row < arrlenu(series->stack); row++) {
        if (starts_stop(series, row)) {
            stops++;
            weight = 0;
        }
        if (filter->series == series &&
            (row < filter->first || row >= filter->end || !analysis_weight(analysis, row)))
            continue;
        squares += 2 * weight + 1;
        weight++;
        sum++;
    }
    // A stop that took its stack from an earlier one adds nothing.
    return sum > 0 ? squares / sum * fmax(1, stops / (double)profile->run.sampled_stops) : 1;
}
