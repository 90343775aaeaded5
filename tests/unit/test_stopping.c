// The rule that ends `dogfish compare`, on simulated machines.
#include <math.h>

#include "query/stopping.h"
#include "unit.h"

enum { MOST_PAIRS = 200, TRIALS = 300 };

#define LIMIT 0.05

TEST(looks_are_few_and_end_at_the_last_pair)
{
    for (size_t most = STOPPING_FIRST_PAIRS; most <= 10000; most += 1 + most / 8) {
        assert_int_equal(stopping_next_look(0, most), STOPPING_FIRST_PAIRS);
        unsigned looks = 0;
        for (size_t pairs = 0; pairs < most; looks++) {
            size_t next = stopping_next_look(pairs, most);
            assert_in_range(next, pairs + 1, most);
            assert_true(next % 2 == 0 || next == most);
            pairs = next;
        }
        assert_in_range(looks, 1, STOPPING_MOST_LOOKS);
    }
}

// A machine whose speed wanders, and that now and then holds a run up.
static double run_once(uint64_t *seed, double *drift)
{
    *drift = 0.95 * *drift + 0.03 * random_normal(seed);
    return exp(*drift + 0.05 * random_normal(seed)) * (random_below(seed, 30) ? 1 : 1.6);
}

struct tally {
    unsigned regressions;
    unsigned significant;
    unsigned undecided;
};

static struct tally simulate(double ratio, bool has_limit)
{
    struct tally tally = {0};
    uint64_t seed = 9;
    for (int trial = 0; trial < TRIALS; trial++) {
        double times[2][MOST_PAIRS], drift = 0;
        struct change change = {0};
        bool is_known = false;
        for (size_t pairs = 0; pairs < MOST_PAIRS && !is_known;) {
            for (size_t due = stopping_next_look(pairs, MOST_PAIRS); pairs < due; pairs++)
                for (size_t turn = pairs; turn < pairs + 2; turn++)
                    times[turn % 2][pairs] = run_once(&seed, &drift) * (turn % 2 ? ratio : 1);
            change = change_measure((struct change_side){times[0], pairs},
                                    (struct change_side){times[1], pairs},
                                    (struct change_rules){true, true, STOPPING_RISK});
            is_known =
                has_limit ? stopping_knows_side(&change, LIMIT) : stopping_knows_size(&change);
        }
        tally.regressions += change_is_regression(&change, LIMIT);
        tally.significant += change_is_significant(&change);
        tally.undecided += !is_known;
    }
    return tally;
}

TEST(equal_commands_are_seldom_called_different)
{
    assert_in_range(simulate(1, true).regressions, 0, TRIALS / 100);
    assert_in_range(simulate(1, false).significant, 0, TRIALS / 20);
}

TEST(a_fifth_more_is_caught)
{
    assert_in_range(simulate(1.2, true).regressions, TRIALS - TRIALS / 100, TRIALS);
    assert_in_range(simulate(1.2, false).undecided, 0, TRIALS / 100);
}

TEST(a_change_at_the_limit_stays_undecided)
{
    assert_in_range(simulate(1 + LIMIT, true).undecided, TRIALS - TRIALS / 20, TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(looks_are_few_and_end_at_the_last_pair),
        cmocka_unit_test(equal_commands_are_seldom_called_different),
        cmocka_unit_test(a_fifth_more_is_caught),
        cmocka_unit_test(a_change_at_the_limit_stays_undecided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
