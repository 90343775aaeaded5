// Estimates of calls, on made-up programs whose true counts are known.
#include <math.h>

#include "capture/calls/estimator.h"
#include "unit.h"

enum { TURN_NS = SHORTEST_TURN_NS, TURN_COUNT = 10000, RUN_COUNT = 200 };

typedef double pattern(unsigned turn, unsigned short *seed);

static double steady(UNUSED unsigned turn, unsigned short *seed)
{
    return 1800 + 400 * erand48(seed);
}

static double in_phases(unsigned turn, UNUSED unsigned short *seed)
{
    return turn % 150 < 11 ? 8000 : 0;
}

static double in_step_with_rounds(unsigned turn, UNUSED unsigned short *seed)
{
    return turn % MOST_ROUND_TURNS == 3 ? 8000 : 100;
}

struct outcome {
    double truth;
    double watched_share; // of the calls
    struct estimate estimate;
};

// A watched turn has fewer calls, by `cost_ns` for each. Some turns last twenty times too long.
static struct outcome simulate(pattern *calls_in, double cost_ns, double late_share,
                               unsigned short *seed)
{
    struct estimator estimator = {1, {20000}};
    struct outcome outcome = {0};
    for (unsigned time = 0; time < TURN_COUNT;) {
        unsigned watched = (unsigned)(erand48(seed) * estimator.round_turns);
        struct round round = {0};
        for (unsigned turn = 0; turn < estimator.round_turns; turn++) {
            uint64_t length = erand48(seed) < late_share ? 20 : 1;
            for (unsigned i = 0; i < length; i++) {
                double calls = calls_in(time++, seed);
                calls = floor(turn == watched ? calls / (1 + calls * cost_ns / TURN_NS) : calls);
                outcome.truth += calls;
                round.calls += turn == watched ? (uint64_t)calls : 0;
            }
            round.duration_ns += length * TURN_NS;
            round.watched_ns += turn == watched ? length * TURN_NS : 0;
            round.overrun_ns += turn == watched ? 0 : (length - 1) * TURN_NS;
        }
        round.busiest_calls = round.calls;
        outcome.watched_share += (double)round.calls;
        estimator_add(&estimator, round, &outcome.estimate);
    }
    outcome.watched_share /= outcome.truth;
    return outcome;
}

TEST(margins_hold_and_most_calls_go_unwatched)
{
    pattern *const patterns[] = {steady, in_phases, in_step_with_rounds};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        unsigned within_margin = 0;
        unsigned within_tenth = 0;
        double watched_share = 0;
        for (unsigned run = 0; run < RUN_COUNT; run++) {
            struct outcome outcome =
                simulate(patterns[i], MOST_COUNTING_NS * erand48(seed), run % 2 * 0.01, seed);
            double error = fabs(outcome.estimate.calls - outcome.truth);
            within_margin += error <= 2 * sqrt(outcome.estimate.variance) + outcome.estimate.bias;
            within_tenth += error <= outcome.truth / 10;
            watched_share += outcome.watched_share / RUN_COUNT;
        }
        assert_in_range(within_margin, RUN_COUNT * 92 / 100, RUN_COUNT);
        assert_in_range(within_tenth, RUN_COUNT * 90 / 100, RUN_COUNT);
        assert_true(watched_share < 0.5);
    }
}

static double tight(UNUSED unsigned turn, UNUSED unsigned short *seed)
{
    return TURN_NS / 2.0;
}

static double rare(unsigned turn, UNUSED unsigned short *seed)
{
    return turn % 2;
}

TEST(tight_loops_and_rare_calls_are_watched_throughout)
{
    pattern *const patterns[] = {tight, rare};
    unsigned short seed[3] = {4, 5, 6};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        struct outcome outcome = simulate(patterns[i], 0, 0, seed);
        assert_true(outcome.estimate.calls == outcome.truth && outcome.estimate.variance == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(margins_hold_and_most_calls_go_unwatched),
        cmocka_unit_test(tight_loops_and_rare_calls_are_watched_throughout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
