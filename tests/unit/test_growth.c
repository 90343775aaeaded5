// A law of growth is named only where the costs support it.
#include <math.h>

#include "diff_fixture.h"
#include "query/trend.h"

#define BIT(law) (1U << (law))
#define CHOOSE(...) \
    choose((struct law_point[]){__VA_ARGS__}, COUNT_OF(((struct law_point[]){__VA_ARGS__})))

static struct law_choice choose(const struct law_point *points, size_t count)
{
    struct law_choice choice;
    growth_law_choose(&choice, points, count);
    return choice;
}

TEST(two_sizes_name_no_law)
{
    struct law_choice choice = CHOOSE({65536, 132, 0.05}, {1048576, 3010, 0.05, true});
    assert_true(!choice.law && !choice.fitting);
    assert_float_equal(choice.jumps[1], 1.425, 0.01);
}

TEST(a_fixed_cost_is_not_the_law)
{
    struct law_choice choice = CHOOSE(
        {256, 2.56, 0.08}, {512, 2.32, 0.08, true}, {2048, 3.02, 0.08, true}, {8192, 6.02, 0.09},
        {32768, 142, 0.08, true}, {131072, 672, 0.08}, {1048576, 8700, 0.08, true});
    assert_int_equal(choice.law, GROWTH_LINEAR);
    assert_true(choice.fixed_cost > 2 && choice.jumps[3] == 0 && choice.jumps[4] > 5);
    assert_float_equal(choice.jumps[6], 1.6, 0.1);
}

TEST(caches_do_not_pass_for_a_steeper_law)
{
    struct law_choice choice =
        CHOOSE({1000, 10, 0.05}, {4000, 160, 0.05, true}, {16000, 2560, 0.05, true});
    assert_true(!choice.law && choice.fitting == (BIT(GROWTH_LINEAR) | BIT(GROWTH_SQUARE)));
    assert_false(CHOOSE({1000, 10, 0.05}, {4000, 150, 0.05}, {16000, 7000, 0.05}).law);
}

TEST(the_simpler_law_stands_until_it_is_ruled_out)
{
    struct law_choice choice = CHOOSE({1000, 39, 0.12}, {2000, 42, 0.12}, {4000, 38, 0.14},
                                      {8000, 40, 0.15}, {16000, 44, 0.15});
    assert_int_equal(choice.law, GROWTH_CONSTANT);
    assert_int_equal(choice.fitting, BIT(GROWTH_CONSTANT) | BIT(GROWTH_LOG));
}

TEST(another_power_is_no_law_and_has_no_jumps)
{
    struct law_choice choice = CHOOSE({1e2, 1e3}, {4e2, 8e3}, {16e2, 64e3}, {64e2, 512e3});
    assert_true(!choice.fitting && choice.jumps[1] + choice.jumps[2] + choice.jumps[3] == 0);
}

static double uniform(unsigned short seed[3])
{
    return fmax(1e-12, erand48(seed));
}

// Over 4 to 7 sizes, half of them with a fixed cost, and a third with a cache that is outgrown.
static struct law_choice simulate(enum growth_law law, unsigned short seed[3])
{
    static const double powers[GROWTH_LAW_COUNT] = {0, 0, 0, 1, 1, 2, 3};
    struct law_point points[7];
    size_t count = 4 + (size_t)(4 * uniform(seed));
    size_t edge = uniform(seed) < 1.0 / 3 ? 1 + (size_t)(3 * uniform(seed)) : count;
    double factor = uniform(seed) < 0.5 ? 2 : 4, error = 0.03 + 0.07 * uniform(seed);
    double fixed = uniform(seed) < 0.5 ? 5 * uniform(seed) : 0, jump = 2 + 8 * uniform(seed);
    bool knows_caches = uniform(seed) < 0.5;
    for (size_t i = 0; i < count; i++) {
        double n = pow(factor, (double)i), cost = pow(n, powers[law]) * (i >= edge ? jump : 1);
        cost *= law == GROWTH_LOG || law == GROWTH_LINEAR_LOG ? 1 + log2(n) / 10 : 1;
        double radius = sqrt(-2 * log(uniform(seed)));
        double noise = exp(error * radius * cos(2 * M_PI * uniform(seed)));
        points[i] =
            (struct law_point){1024 * n, (fixed + cost) * noise, error, knows_caches && i == edge};
    }
    return choose(points, count);
}

TEST(a_named_law_is_seldom_wrong)
{
    enum { TRIALS = 200 };
    unsigned short seed[3] = {9};
    for (enum growth_law law = GROWTH_CONSTANT; law < GROWTH_LAW_COUNT; law++) {
        int right = 0, wrong = 0;
        for (int i = 0; i < TRIALS; i++) {
            struct law_choice choice = simulate(law, seed);
            right += choice.law && choice.fitting & BIT(law);
            // A logarithm under a larger fixed cost is flat, within the noise.
            bool is_hidden = law == GROWTH_LOG && choice.law == GROWTH_CONSTANT;
            wrong += choice.law && !(choice.fitting & BIT(law)) && !is_hidden;
        }
        assert_true(right > TRIALS * 0.45 && wrong <= TRIALS / 50);
    }
}

static const char *report(struct diff_fixture *diff, const char *const commands[3])
{
    static const double sizes[] = {1000, 2000, 16000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        diff_fixture_add(diff, "main 100")->profile.run.command = memory_copy_string(commands[i]);
    diff_fixture_compare(diff, "");
    diff->request.sizes = sizes;
    return diff_fixture_write(diff, "summary", "text");
}

TEST(arguments_out_of_order_are_noted)
{
    AUTO_DIFF struct diff_fixture globbed = {0};
    AUTO_DIFF struct diff_fixture sorted = {0};
    assert_contains(report(&globbed, (const char *[]){"g -j4 1000", "g -j4 16000", "g -j4 2000"}),
                    "b ran with 16000");
    assert_null(strstr(report(&sorted, (const char *[]){"g 9 512k", "g 5 1M", "g 2 8M"}), "order"));
}

TEST(a_cost_per_byte_is_called_so)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    assert_contains(report(&diff, (const char *[]){"g", "g", "g"}), "Cost per element");
    diff.request.element_bytes = 1;
    assert_contains(diff_fixture_write(&diff, "summary", "text"), "Cost per byte");
    assert_contains(diff_fixture_write(&diff, "points", "text"), "per byte");
}

TEST(intervals_part_across_a_sure_step_on_a_busy_machine)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_pair(&diff, "main 200", "main 300");
    struct comparison *comparison = &diff.comparison;
    comparison->sides[0].queued_share = comparison->sides[1].queued_share = 0.44;
    assert_true(comparison_bounds(comparison, &comparison->elapsed.measure, 0).high <
                comparison_bounds(comparison, &comparison->elapsed.measure, 1).low);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_sizes_name_no_law),
        cmocka_unit_test(a_fixed_cost_is_not_the_law),
        cmocka_unit_test(caches_do_not_pass_for_a_steeper_law),
        cmocka_unit_test(the_simpler_law_stands_until_it_is_ruled_out),
        cmocka_unit_test(another_power_is_no_law_and_has_no_jumps),
        cmocka_unit_test(a_named_law_is_seldom_wrong),
        cmocka_unit_test(arguments_out_of_order_are_noted),
        cmocka_unit_test(a_cost_per_byte_is_called_so),
        cmocka_unit_test(intervals_part_across_a_sure_step_on_a_busy_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
