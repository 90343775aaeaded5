#include "query/change.h"

#include <math.h>

#include "base/statistics.h"

// Of the two means.
struct uncertainty {
    double before; // variances
    double after;
    double covariance;
    double degrees; // of freedom
};

// The variance of one side's mean. What of it was estimated from the runs goes into `doubt`, the
// denominator of the Welch-Satterthwaite equation.
static double side_variance(struct change_side side, struct moments moments, bool is_timed,
                            double *doubt)
{
    double count = (double)side.count;
    // Half of the drift's variance for each side.
    double drift = is_timed ? pow(CHANGE_ASSUMED_DRIFT * moments.mean, 2) / 2 : 0;
    if (side.count == 1)
        return side.sampling_variance + drift +
               (is_timed ? pow(CHANGE_ASSUMED_NOISE * moments.mean, 2) : 0);
    *doubt += pow(moments.variance / count, 2) / (count - 1);
    return fmax(moments.variance, side.sampling_variance) / count + drift;
}

static struct uncertainty estimate_apart(struct change_side before, struct change_side after,
                                         const struct moments moments[2], bool is_timed)
{
    double doubt = 0;
    struct uncertainty result = {side_variance(before, moments[0], is_timed, &doubt)};
    result.after = side_variance(after, moments[1], is_timed, &doubt);
    result.degrees = doubt > 0 ? pow(result.before + result.after, 2) / doubt : INFINITY;
    return result;
}

static struct uncertainty estimate_paired(struct change_side before, struct change_side after,
                                          const struct moments moments[2])
{
    double count = (double)before.count;
    double covariance = statistics_covariance(before.values, after.values, before.count);
    double seen = fmax(0, moments[0].variance + moments[1].variance - 2 * covariance);
    double least = before.sampling_variance + after.sampling_variance;
    double lack = seen < least ? 1 - seen / least : 0;
    return (struct uncertainty){
        (moments[0].variance + lack * before.sampling_variance) / count,
        (moments[1].variance + lack * after.sampling_variance) / count, covariance / count,
        seen > 0 ? pow(fmax(seen, least) / seen, 2) * (count - 1) : INFINITY};
}

// The ratios r for which `after` - r `before` may be 0: where a quadratic in r is at most 0.
static struct interval bound_ratio(const struct change *change, struct uncertainty uncertainty,
                                   double t)
{
    double a = pow(change->before, 2) - t * t * uncertainty.before;
    double b = change->before * change->after - t * t * uncertainty.covariance;
    double c = pow(change->after, 2) - t * t * uncertainty.after;
    double root = sqrt(fmax(0, b * b - a * c));
    if (a > 0)
        return (struct interval){fmax(0, (b - root) / a), (b + root) / a};
    return (struct interval){c <= 0 ? 0 : b + root > 0 ? c / (b + root) : INFINITY, INFINITY};
}

double change_ratio(const struct change *change)
{
    return change->before > 0 ? change->after / change->before : change->after > 0 ? INFINITY : 1;
}

struct change change_measure(struct change_side before, struct change_side after,
                             struct change_rules rules)
{
    struct moments moments[] = {statistics_moments(before.values, before.count),
                                statistics_moments(after.values, after.count)};
    bool is_paired = rules.is_paired && before.count == after.count && before.count > 1;
    struct uncertainty uncertainty = is_paired
                                         ? estimate_paired(before, after, moments)
                                         : estimate_apart(before, after, moments, rules.is_timed);
    struct change change = {moments[0].mean, moments[1].mean,
                            .assumes_noise =
                                rules.is_timed && (before.count < 2 || after.count < 2),
                            .assumes_drift = rules.is_timed && !is_paired};
    double difference = change.after - change.before;
    double error =
        sqrt(fmax(0, uncertainty.before + uncertainty.after - 2 * uncertainty.covariance));
    double t =
        statistics_t_limit(rules.risk > 0 ? rules.risk : CHANGE_USUAL_RISK, uncertainty.degrees);
    change.difference = (struct interval){difference - t * error, difference + t * error};
    change.p_value = error > 0         ? statistics_t_tail(difference / error, uncertainty.degrees)
                     : difference != 0 ? 0
                                       : 1;
    bool is_exact = uncertainty.before + uncertainty.after <= 0;
    change.ratio = is_exact ? (struct interval){change_ratio(&change), change_ratio(&change)}
                            : bound_ratio(&change, uncertainty, t);
    // Fieller's set has a gap where both sides may be 0; the difference then tells its end.
    if (change.difference.low > 0)
        change.ratio.low = fmax(change.ratio.low, nextafter(1, 2));
    if (change.difference.high < 0)
        change.ratio.high = fmin(change.ratio.high, nextafter(1, 0));
    return change;
}
