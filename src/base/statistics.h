// Means, spreads, lines and Student's t. Any thread.
#pragma once

#include <stddef.h>

struct moments {
    size_t count;
    double mean;
    double variance; // an unbiased estimate; 0 for fewer than two values
};

struct moments statistics_moments(const double *values, size_t count);
double statistics_covariance(const double *a, const double *b, size_t count);
// There must be some values.
double statistics_median(const double *values, size_t count);

// The chance of a t at least this far from 0, to either side. `degrees` of freedom may be
// fractional, or INFINITY for the normal distribution.
double statistics_t_tail(double t, double degrees);
// The inverse: for 0.05, the t of a 95% interval.
double statistics_t_limit(double tail, double degrees);
// Half the width of the mean's interval that is wrong with the chance `risk`; INFINITY for fewer
// than two values.
double statistics_margin(struct moments moments, double risk);

struct fitted_line {
    double intercept;
    double slope;
    double slope_error; // standard, with `count` - 2 degrees of freedom; INFINITY for two points
    double residue;     // the sum of the squares that are left
};

// By least squares. `x` must hold two different values.
struct fitted_line statistics_fit_line(const double *x, const double *y, size_t count);

// Raises the p-values of tests that were made together (Holm), so that the chance of any false
// finding among those under a level is at most that level.
void statistics_adjust(double *p_values, size_t count);
