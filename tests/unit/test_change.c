// Student's t against its tables, and the intervals of changes against simulated runs.
#include <math.h>

#include "base/statistics.h"
#include "query/change.h"
#include "unit.h"

enum { TRIALS = 2000, MOST_RUNS = 8 };

TEST(t_agrees_with_the_tables)
{
    static const struct {
        double tail, degrees, t;
    } rows[] = {{0.05, 1, 12.706}, {0.05, 4, 2.776},   {0.01, 9, 3.250},
                {0.5, 3, 0.765},   {0.001, 30, 3.646}, {0.05, INFINITY, 1.960}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_float_equal(statistics_t_limit(rows[i].tail, rows[i].degrees), rows[i].t, 1e-3);
        assert_float_equal(statistics_t_tail(-rows[i].t, rows[i].degrees), rows[i].tail, 1e-3);
    }
    assert_float_equal(statistics_t_tail(0, 5), 1, 0);
    assert_float_equal(statistics_t_tail(INFINITY, 5), 0, 0);
}

TEST(summaries_match_a_calculation_by_hand)
{
    const double x[] = {1, 2, 3, 4}, y[] = {9, 2, 4, 5};
    struct moments moments = statistics_moments(y, 4);
    assert_float_equal(moments.mean, 5, 1e-9);
    assert_float_equal(moments.variance, 26.0 / 3, 1e-6);
    assert_float_equal(statistics_median(y, 4), 4.5, 0);
    assert_float_equal(statistics_margin(moments, 0.05), 3.182 * sqrt(26.0 / 12), 1e-3);
    struct fitted_line line = statistics_fit_line(x, y, 4);
    assert_float_equal(line.slope, -1, 1e-9);
    assert_float_equal(line.intercept, 7.5, 1e-9);
    assert_float_equal(line.slope_error, sqrt(21.0 / 2 / 5), 1e-6);

    double p_values[] = {0.04, 0.01, 0.5, 0.03};
    statistics_adjust(p_values, 4);
    const double adjusted[] = {0.09, 0.04, 0.5, 0.09};
    for (size_t i = 0; i < 4; i++)
        assert_float_equal(p_values[i], adjusted[i], 1e-9);
}

static struct change measure_once(double before, double after, double weight, bool is_timed)
{
    return change_measure((struct change_side){&before, 1, before * weight},
                          (struct change_side){&after, 1, after * weight},
                          (struct change_rules){.is_timed = is_timed});
}

TEST(single_runs_rest_on_counting_and_on_what_is_assumed)
{
    struct change exact = measure_once(1000, 1001, 0, false);
    assert_true(change_is_significant(&exact) && !exact.assumes_noise);
    assert_false(change_is_regression(&exact, 0.01));
    exact = measure_once(0, 0, 0, false);
    assert_true(!change_is_significant(&exact) && change_ratio(&exact) == 1);

    struct change few = measure_once(10, 15, 1, true);
    assert_false(change_is_significant(&few));
    struct change slight = measure_once(1e6, 1.08e6, 1, true);
    assert_true(!change_is_significant(&slight) && slight.assumes_noise && slight.assumes_drift);
    struct change clear = measure_once(1e4, 1.2e4, 1, true);
    assert_true(change_is_regression(&clear, 0.05));

    struct change added = measure_once(0, 50, 1, true);
    assert_true(change_is_regression(&added, 10) && isinf(added.ratio.high));
    struct change gone = measure_once(50, 0, 1, true);
    assert_true(gone.difference.high < 0 && gone.ratio.high < 1);
}

// The share of simulated experiments in which the interval holds the true ratio.
static double coverage(size_t runs, double shared_noise, struct change_rules rules)
{
    const double ratio = 1.1;
    uint64_t seed = runs;
    unsigned held = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double before[MOST_RUNS], after[MOST_RUNS];
        for (size_t run = 0; run < runs; run++) {
            double speed = 100 * (1 + shared_noise * random_normal(&seed));
            before[run] = speed + 5 * random_normal(&seed);
            after[run] = ratio * speed + 9 * random_normal(&seed);
        }
        struct change change = change_measure((struct change_side){before, runs},
                                              (struct change_side){after, runs}, rules);
        held += change.ratio.low <= ratio && ratio <= change.ratio.high;
        assert_int_equal(change_is_significant(&change),
                         change.ratio.low > 1 || change.ratio.high < 1);
        if (fabs(change.p_value - CHANGE_USUAL_RISK) > 1e-5)
            assert_int_equal(change_is_significant(&change), change.p_value < CHANGE_USUAL_RISK);
    }
    return (double)held / TRIALS;
}

TEST(intervals_hold_the_truth_as_often_as_they_claim)
{
    for (size_t runs = 3; runs <= MOST_RUNS; runs += 5) {
        assert_float_equal(coverage(runs, 0, (struct change_rules){0}), 0.955, 0.02);
        assert_float_equal(coverage(runs, 0.15, (struct change_rules){true, true}), 0.95, 0.02);
        assert_true(coverage(runs, 0, (struct change_rules){false, true}) > 0.935);
    }
}

TEST(pairing_cancels_what_both_sides_share)
{
    const double before[] = {100, 150, 120, 180}, after[] = {105, 156, 124, 185};
    struct change_side a = {before, 4}, b = {after, 4};
    struct change apart = change_measure(a, b, (struct change_rules){false, true});
    struct change paired = change_measure(a, b, (struct change_rules){true, true});
    assert_true(!change_is_significant(&apart) && apart.assumes_drift);
    assert_true(change_is_significant(&paired) && !paired.assumes_drift);
    // But not the error of sampling, however alike the pairs happen to be.
    a.sampling_variance = b.sampling_variance = 140;
    paired = change_measure(a, b, (struct change_rules){true, true});
    assert_false(change_is_significant(&paired));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t_agrees_with_the_tables),
        cmocka_unit_test(summaries_match_a_calculation_by_hand),
        cmocka_unit_test(single_runs_rest_on_counting_and_on_what_is_assumed),
        cmocka_unit_test(intervals_hold_the_truth_as_often_as_they_claim),
        cmocka_unit_test(pairing_cancels_what_both_sides_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
