#include "query/trend.h"

#include <math.h>

#include "base/statistics.h"

const char *trend_shape_name(enum trend_shape shape)
{
    static const char *const names[] = {"flat", "step", "gradual", "uneven"};
    return names[shape];
}

struct trend trend_find(const struct comparison *comparison, const struct compared *compared)
{
    size_t step_count = arrlenu(comparison->sides) - 1;
    struct change changes[COMPARISON_MAX_SIDES];
    double p_values[COMPARISON_MAX_SIDES];
    for (size_t i = 0; i < step_count; i++) {
        changes[i] = comparison_change(comparison, &compared->measure, i, i + 1);
        p_values[i] = changes[i].p_value;
    }
    statistics_adjust(p_values, step_count);
    // A row that is one of many must pass the same stricter test for its steps.
    double strictness = fmax(1, (double)compared->rival_count);
    bool has_changed = finding_is_sure(compared->finding);
    double whole = compared_difference(compared), largest = 0;
    struct trend trend = {has_changed ? TREND_GRADUAL : TREND_FLAT};
    for (size_t i = 0; i < step_count; i++) {
        double step = changes[i].after - changes[i].before;
        if (p_values[i] * strictness > comparison->risk || fabs(step) <= largest ||
            (has_changed && step * whole < 0))
            continue;
        largest = fabs(step);
        trend = (struct trend){!has_changed                  ? TREND_UNEVEN
                               : largest > 0.6 * fabs(whole) ? TREND_STEP
                                                             : TREND_GRADUAL,
                               i + 1, changes[i]};
    }
    return trend;
}
