#include "query/trend.h"

#include <math.h>

#include "base/statistics.h"

const char *trend_shape_name(enum trend_shape shape)
{
    static const char *const names[] = {"flat", "step", "gradual", "uneven"};
    return names[shape];
}

struct compared *trend_steps(const struct comparison *comparison, const struct measure *measure,
                             size_t rival_count)
{
    size_t count = arrlenu(comparison->sides);
    struct compared *steps = ALLOCATE(struct compared, count);
    AUTO_FREE double *p_values = ALLOCATE(double, count);
    for (size_t side = 1; side < count; side++) {
        steps[side] =
            (struct compared){*measure, comparison_change(comparison, measure, side - 1, side)};
        p_values[side] = steps[side].change.p_value;
    }
    statistics_adjust(p_values + 1, count - 1);
    for (size_t side = 1; side < count; side++) {
        steps[side].adjusted_p_value = fmin(1, p_values[side] * fmax(1, (double)rival_count));
        steps[side].finding = compared_finding(&steps[side], comparison->risk);
    }
    return steps;
}

struct trend trend_find(const struct comparison *comparison, const struct compared *compared)
{
    AUTO_FREE struct compared *steps =
        trend_steps(comparison, &compared->measure, compared->rival_count);
    bool has_changed = finding_is_sure(compared->finding);
    double whole = compared_difference(compared), largest = 0;
    struct trend trend = {has_changed ? TREND_GRADUAL : TREND_FLAT};
    for (size_t side = 1; side < arrlenu(comparison->sides); side++) {
        double step = compared_difference(&steps[side]);
        if (!finding_is_sure(steps[side].finding) || fabs(step) <= largest ||
            (has_changed && step * whole < 0))
            continue;
        largest = fabs(step);
        trend = (struct trend){!has_changed                  ? TREND_UNEVEN
                               : largest > 0.6 * fabs(whole) ? TREND_STEP
                                                             : TREND_GRADUAL,
                               side, steps[side].change};
    }
    return trend;
}
