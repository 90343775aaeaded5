#include "base/statistics.h"

#include <math.h>

#include "base/array.h"

// From here on, t and the normal distribution differ by less than a report can show.
#define NORMAL_DEGREES 1e5

static double mean_of(const double *values, size_t count)
{
    // Summed as distances from the first, so that equal values give just that value.
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return count ? values[0] + sum / (double)count : 0;
}

double statistics_covariance(const double *a, const double *b, size_t count)
{
    double mean_a = mean_of(a, count), mean_b = mean_of(b, count), sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (a[i] - mean_a) * (b[i] - mean_b);
    return count > 1 ? sum / (double)(count - 1) : 0;
}

struct moments statistics_moments(const double *values, size_t count)
{
    return (struct moments){count, mean_of(values, count),
                            statistics_covariance(values, values, count)};
}

static int compare_values(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double statistics_median(const double *values, size_t count)
{
    AUTO_FREE double *sorted = ALLOCATE(double, count);
    memcpy(sorted, values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_values);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

// The regularized incomplete beta function, by the continued fraction of DLMF 8.17.22, which
// converges quickly for x below (a + 1) / (a + b + 2). It is evaluated forwards (Lentz).
static double beta_fraction(double x, double a, double b)
{
    const double tiny = 1e-300;
    double fraction = 1, numerators = 1, denominators = 0;
    for (int term = 1; term < 1000; term++) {
        double m = floor(term / 2.0);
        double d = term % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                            : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        numerators = 1 + d / numerators;
        numerators = fabs(numerators) < tiny ? tiny : numerators;
        denominators = 1 + d * denominators;
        denominators = 1 / (fabs(denominators) < tiny ? tiny : denominators);
        fraction *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < 1e-12)
            break;
    }
    int sign;
    double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

double statistics_t_tail(double t, double degrees)
{
    if (degrees >= NORMAL_DEGREES)
        return erfc(fabs(t) / M_SQRT2);
    double x = degrees / (degrees + t * t), a = degrees / 2, b = 0.5;
    if (x <= 0 || x >= 1)
        return x;
    return x < (a + 1) / (a + b + 2) ? beta_fraction(x, a, b) : 1 - beta_fraction(1 - x, b, a);
}

double statistics_t_limit(double tail, double degrees)
{
    double low = 0, high = 4;
    while (high < 1e30 && statistics_t_tail(high, degrees) > tail) {
        low = high;
        high *= 4;
    }
    while (high - low > high * 1e-7) {
        double middle = (low + high) / 2;
        *(statistics_t_tail(middle, degrees) > tail ? &low : &high) = middle;
    }
    return high;
}

double statistics_margin(struct moments moments, double risk)
{
    if (moments.count < 2)
        return INFINITY;
    double count = (double)moments.count;
    return statistics_t_limit(risk, count - 1) * sqrt(moments.variance / count);
}

struct fitted_line statistics_fit_line(const double *x, const double *y, size_t count)
{
    struct moments across = statistics_moments(x, count);
    struct fitted_line line = {.slope = statistics_covariance(x, y, count) / across.variance};
    line.intercept = mean_of(y, count) - line.slope * across.mean;
    for (size_t i = 0; i < count; i++)
        line.residue += pow(y[i] - line.intercept - line.slope * x[i], 2);
    double points = (double)count;
    line.slope_error =
        count > 2 ? sqrt(line.residue / (points - 2) / (across.variance * (points - 1))) : INFINITY;
    return line;
}

static int compare_places(const void *left, const void *right)
{
    return compare_values(*(double *const *)left, *(double *const *)right);
}

void statistics_adjust(double *p_values, size_t count)
{
    AUTO_ARRAY double **order = NULL;
    for (size_t i = 0; i < count; i++)
        arrput(order, &p_values[i]);
    array_sort(order, compare_places);
    double highest = 0;
    for (size_t rank = 0; rank < arrlenu(order); rank++) {
        highest = fmax(highest, fmin(1, *order[rank] * (double)(count - rank)));
        *order[rank] = highest;
    }
}
