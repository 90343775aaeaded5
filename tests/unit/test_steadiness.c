// The verdict on the noise of repeated runs.
#include <math.h>

#include "base/clock.h"
#include "fixture.h"
#include "views/headline.h"
#include "views/run_words.h"

// Runs that took these many milliseconds, all of them on a CPU.
static void make_runs(struct fixture *fixture, const double *times_ms, size_t count)
{
    fixture_init(fixture, "main 200");
    for (size_t i = 0; i < count; i++) {
        uint64_t time_ns = (uint64_t)(times_ms[i] * NS_PER_MS);
        arrput(fixture->profile.repeats,
               ((struct repeat){.elapsed_ns = time_ns, .is_timed = true, .cpu_ns = time_ns}));
    }
}

#define MAKE_RUNS(fixture, ...) \
    make_runs(fixture, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

// `ids` are those of the disturbances, each before a space.
static void expect(const struct fixture *fixture, const char *ids, const char *part)
{
    CLEANUP(steadiness_deinit) struct steadiness steadiness;
    steadiness_init(&steadiness, &fixture->profile);
    CLEANUP(notices_free) struct notice *notices = NULL;
    run_words_add_disturbances(&fixture->profile, &steadiness, &notices);
    AUTO_FREE char *verdict = run_words_verdict(&steadiness);
    AUTO_BUFFER struct buffer found = {0};
    AUTO_BUFFER struct buffer text = {0};
    buffer_append_string(&text, verdict);
    array_each (notice, notices) {
        buffer_format(&found, "%s ", notice->id);
        buffer_format(&text, " %s %s", notice->message, notice->remedy);
    }
    assert_string_equal(buffer_text(&found), ids);
    assert_contains(buffer_text(&text), part);
}

// The deviation is sqrt(2.5); t is 2.776 for 4 degrees of freedom, and 2.306 for 8.
TEST(steady_runs_give_their_mean_and_what_they_can_show)
{
    AUTO_FIXTURE struct fixture fixture;
    MAKE_RUNS(&fixture, 100, 102, 98, 101, 99);
    expect(&fixture, "", "Steady: the runs vary by 1.6%, so they can show a change of 2.3%");
    assert_ok(fixture_query(&fixture, ""));
    AUTO_FREE char *headline = headline_make(&fixture.index);
    assert_contains(headline, "app ran 5 times. A run took 100 ms ± 1.96 ms and used 100 ms");
    assert_contains(headline, "Totals are of all 5 runs together.");
    assert_error(fixture_query(&fixture, "--run=6"), "only 5 runs");
}

TEST(each_disturbance_is_named)
{
    static const struct {
        double times_ms[8];
        const char *ids;
        const char *part;
    } cases[] = {
        {{100, 120, 85, 110, 90, 115, 80, 100}, "", "Too noisy"},
        {{130, 101, 99, 100, 102, 98, 101, 99}, "cold-start ", "30% longer"},
        {{100, 101, 99, 150, 102, 98, 60, 99}, "outliers ", "Runs 4 and 7 lie"},
        {{100, 101, 102, 103, 104, 105, 106, 107}, "drift ", "drift by 7.0%"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FIXTURE struct fixture fixture;
        make_runs(&fixture, cases[i].times_ms, COUNT_OF(cases[i].times_ms));
        expect(&fixture, cases[i].ids, cases[i].part);
    }
}

TEST(time_without_a_cpu_is_named_unless_the_program_took_them_all)
{
    AUTO_FIXTURE struct fixture fixture;
    MAKE_RUNS(&fixture, 100, 100);
    expect(&fixture, "", "Two runs cannot show");
    array_each (run, fixture.profile.repeats)
        run->queued_ns = run->stolen_ns = 20 * NS_PER_MS;
    expect(&fixture, "queued stolen ", "For 20% of the elapsed time");
    array_each (run, fixture.profile.repeats)
        run->cpu_ns *= fixture.profile.run.cpu_count;
    expect(&fixture, "stolen ", "took 5.0%");
}

TEST(plain_noise_is_seldom_taken_for_a_pattern)
{
    enum { ROUNDS = 400, RUNS = 10 };
    uint64_t seed = 9;
    size_t alarms = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double times_ms[RUNS];
        for (size_t i = 0; i < RUNS; i++)
            times_ms[i] = 100 + 4 * random_normal(&seed);
        AUTO_FIXTURE struct fixture fixture;
        make_runs(&fixture, times_ms, RUNS);
        CLEANUP(steadiness_deinit) struct steadiness found;
        steadiness_init(&found, &fixture.profile);
        alarms += found.cold_excess > 0 || found.drift != 0 || found.outlier_count;
        assert_int_equal(found.needed_runs > RUNS, found.resolution > STEADINESS_WANTED_RESOLUTION);
    }
    assert_in_range(alarms, 0, ROUNDS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_runs_give_their_mean_and_what_they_can_show),
        cmocka_unit_test(each_disturbance_is_named),
        cmocka_unit_test(time_without_a_cpu_is_named_unless_the_program_took_them_all),
        cmocka_unit_test(plain_noise_is_seldom_taken_for_a_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
