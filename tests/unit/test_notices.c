// Each thing that makes a profile less trustworthy is said, and nothing else is.
#include <signal.h>

#include "fixture.h"
#include "views/headline.h"
#include "views/notices.h"

static const char sound[] = "main;solve 900\nmain;other 100\n";

// There must be this one notice, with `part` in its message or remedy.
static void expect_only(struct fixture *fixture, const char *options, const char *id,
                        const char *part)
{
    assert_ok(fixture_query(fixture, options));
    fixture_expect_notices(fixture, id, part);
}

static void expect_of_stacks(const char *stacks, const char *ids, const char *part)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, stacks);
    expect_only(&fixture, "", ids, part);
}

TEST(a_sound_run_has_only_its_headline)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, sound);
    expect_only(&fixture, "", "", "");
    AUTO_FREE char *headline = headline_make(&fixture.index);
    assert_string_equal(headline, "app ran 1.00 s and used 1.00 s of CPU (1.0 of 4 cores). "
                                  "1,000 samples, none lost, all stacks complete.");
}

TEST(each_fact_of_the_run_has_its_notice)
{
    static const struct {
        size_t offset;
        uint64_t value;
        const char *id;
        const char *part;
    } cases[] = {
        {offsetof(struct run, lost), 250, "lost", "250 samples (20.0%)"},
        {offsetof(struct run, lost), 1, "lost", "-F"},
        {offsetof(struct run, throttles), 3, "throttled", "perf_event_max_sample_rate"},
        {offsetof(struct run, complete), false, "incomplete", "1.00 s"},
        {offsetof(struct run, left_running), 2, "left-running", "2 processes"},
        {offsetof(struct run, ending.status), 3, "failed", "app exited with status 3."},
        {offsetof(struct run, ending.signal), SIGSEGV, "signalled", "app crashed with SIGSEGV"},
        {offsetof(struct run, ending.signal), SIGINT, "signalled", "app was ended by SIGINT"},
        {offsetof(struct run, ending.signal), 4000, "signalled", "by signal 4000"},
        {offsetof(struct run, recorded_ns), 10000000000, "mostly-waited", "10.0%"},
        {offsetof(struct run, samples_32_bit), 500, "32-bit", "50.0%"},
        {offsetof(struct run, unverified), 100, "unverified", "10.0%"},
        {offsetof(struct run, cpu_ns), 2000000000, "unsampled-time", "1.00 s (50.0%)"},
        {offsetof(struct run, cpu_ns), 1020000000, "", ""}, // within chance
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FIXTURE struct fixture fixture;
        fixture_init(&fixture, sound);
        *run_number(&fixture.profile.run, &(struct run_field){.offset = cases[i].offset}) =
            cases[i].value;
        expect_only(&fixture, "", cases[i].id, cases[i].part);
    }
}

TEST(waiting_leads_the_headline)
{
    static const struct {
        uint64_t queued_ms;
        uint64_t seen_cpu_ms;
        bool is_whole_run;
        const char *headline;
        const char *remedy;
    } cases[] = {
        {100, 1000, true, "app was mostly waiting: 9.00 s of 10.0 s.", "sleeps"},
        {100, 1000, false, "waiting: 9.00 s of the 10.0 s recorded.", "of the recorded time"},
        {8000, 1000, true, "had no CPU for about 8.00 s of 10.0 s.", "free core"},
        {9500, 100, true, "had no CPU for about 9.00 s of 10.0 s.", "free core"},
        {100, 100, true, "app was mostly off the CPU: 9.00 s of 10.0 s.", "not known"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FIXTURE struct fixture fixture;
        fixture_init(&fixture, sound);
        struct run *run = &fixture.profile.run;
        run->recorded_ns *= 10;
        run->queued_ns = cases[i].queued_ms * 1000000;
        run->queue_seen_cpu_ns = cases[i].seen_cpu_ms * 1000000;
        run->is_whole_run = cases[i].is_whole_run;
        expect_only(&fixture, "", "mostly-waited", cases[i].remedy);
        AUTO_FREE char *headline = headline_make(&fixture.index);
        assert_contains(headline, cases[i].headline);
    }
}

TEST(a_missing_filter_is_not_blamed_on_privilege)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, sound);
    struct run *run = &fixture.profile.run;
    run->per_cpu_timers = false;
    run->cpu_ns *= 2;
    expect_only(&fixture, "", "unsampled-time", "got no samples. Run dogfish with sudo to see it.");
    run->no_cpu_timers = memory_copy_string("Build it with BPF.");
    expect_only(&fixture, "", "unsampled-time", "got no samples. Build it with BPF.\n");
    run->sees_kernel = false;
    expect_only(&fixture, "", "unsampled-time", "sudo to see the kernel. Build it with BPF.\n");
}

TEST(unseen_kernel_time_is_stated)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, sound);
    struct run *run = &fixture.profile.run;
    run->sees_kernel = run->per_cpu_timers = false;
    run->kernel_ns = 300000000;
    run->cpu_ns += run->kernel_ns;
    expect_only(&fixture, "", "unsampled-time", "300 ms of that was in the kernel");
    expect_only(&fixture, "", "unsampled-time", "sudo");
}

TEST(truncation_names_its_cause)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;solve 750\n[truncated];solve 250\n");
    expect_only(&fixture, "", "truncated", "250 stacks (25.0%)");
    expect_only(&fixture, "", "truncated", "no unwind data");
    fixture.profile.run.too_deep = 250;
    expect_only(&fixture, "", "truncated", "64 KiB");
    fixture.profile.run.stack_copy_bytes = 8192;
    expect_only(&fixture, "", "truncated", "ulimit -l");
    fixture.profile.run.too_deep = 0;
    fixture.profile.run.other_stack = 150;
    fixture.profile.run.unmapped_stack = 60;
    fixture.profile.run.mid_jump = 40;
    expect_only(&fixture, "", "truncated", "truncated: in 150, the callers are on another stack");
    expect_only(&fixture, "", "truncated", "; in 60, the kernel's copy stopped at an untouched");
    expect_only(&fixture, "", "truncated", "; in 40, an exception");
    expect_only(&fixture, "", "truncated", "SA_ONSTACK");
}

TEST(few_samples_suggest_a_higher_rate)
{
    expect_of_stacks("main 25", "few-samples", "-F 10000");
    expect_of_stacks("", "few-samples", "0 samples");
}

TEST(the_margin_of_stops_counts_their_weights)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, sound);
    // Two stops of 250 samples, and 500 of one.
    for (size_t row = 0; row < 500; row++)
        fixture.profile.series[0].time_ns[row] = row / 250;
    fixture.profile.run.sampled_stops = 502;
    expect_only(&fixture, "", "lowered-rate few-samples",
                "worth only 8 independent stops, so a share may be off by 35 points");
}

TEST(stops_on_a_crowded_machine_are_doubted)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, sound);
    free(fixture.profile.run.engine);
    fixture.profile.run.engine = memory_copy_string("ptrace");
    fixture.profile.run.cpu_ns = fixture.profile.run.queued_ns = 1000000000;
    expect_only(&fixture, "", "crowded", "off by more than chance");
}

TEST(few_samples_of_many_are_blamed_on_the_query)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;solve 980\nmain;other 20\n");
    expect_only(&fixture, "--to=20ms", "query few-samples",
                "has 1,000: widen the query, or sample");
    expect_only(&fixture, "--focus=other", "query few-samples", "widen the query");
    expect_only(&fixture, "--cpu=3 --to=1ms", "query", "these 0 samples");
}

TEST(few_samples_of_a_long_run_are_blamed_on_unsampled_time)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main 5");
    fixture.profile.run.cpu_ns = fixture.profile.run.recorded_ns = 1000000000;
    expect_only(&fixture, "", "unsampled-time few-samples", "ran for long enough");
}

TEST(a_range_says_how_much_of_it_was_paused)
{
    const uint64_t second = 1000000000;
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, sound);
    arrput(fixture.profile.pauses, ((struct pause){second / 2, 2 * second}));
    fixture.profile.run.elapsed_ns = 4 * second; // so the last pause begins at 2.5 s
    expect_only(&fixture, "", "paused",
                "paused for 3.00 s of 4.00 s, and that time is left out. \n");
    expect_only(&fixture, "--to=0.4", "query paused", "left out. \n");
    expect_only(&fixture, "--to=0.7", "query paused", "off for 200 ms of this range");
    expect_only(&fixture, "--from=0.1 --to=3", "query paused", "off for 2.00 s of this range");
}

TEST(only_hot_code_needs_names_and_lines)
{
    expect_of_stacks("main 500\nmain;libz.so!libz.so+0x40 500", "no-names", "in libz.so");
    expect_of_stacks("main 500\nmain;libz.so!deflate 500", "no-lines", "-g");
    expect_of_stacks("main 990\nmain;libz.so!libz.so+0x40 10", "", "");
    expect_of_stacks("main 500\nmain;[kernel]!copy 500", "", "");
}

TEST(an_active_query_is_shown)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, sound);
    expect_only(&fixture, "--charge=solve", "query", "solve charged to its callers");
    expect_only(&fixture, "--metric=cpu-ns --focus=solve", "query", "900 samples, 90.0%");
    expect_only(&fixture, "--charge=solvr", "query no-match", "Did you mean");
    expect_only(&fixture, "--to=20ms", "query few-samples", "20 samples");
}

TEST(code_without_names_has_no_lines_either_and_one_remedy)
{
    static const char stripped[] = "main 100\nlibz.so!libz.so+0x40 300\nlibz.so!deflate 600";
    expect_of_stacks(stripped, "no-names", "30.0% of the time is in code without function names");
    expect_of_stacks(stripped, "no-names", "90.0% of the time is in program or library code");
    expect_of_stacks("liba.so!liba.so+0x40 300\nlibz.so!deflate 700", "no-names no-lines",
                     "libz.so.debug");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_run_has_only_its_headline),
        cmocka_unit_test(each_fact_of_the_run_has_its_notice),
        cmocka_unit_test(waiting_leads_the_headline),
        cmocka_unit_test(a_missing_filter_is_not_blamed_on_privilege),
        cmocka_unit_test(unseen_kernel_time_is_stated),
        cmocka_unit_test(truncation_names_its_cause),
        cmocka_unit_test(few_samples_suggest_a_higher_rate),
        cmocka_unit_test(the_margin_of_stops_counts_their_weights),
        cmocka_unit_test(stops_on_a_crowded_machine_are_doubted),
        cmocka_unit_test(few_samples_of_many_are_blamed_on_the_query),
        cmocka_unit_test(few_samples_of_a_long_run_are_blamed_on_unsampled_time),
        cmocka_unit_test(a_range_says_how_much_of_it_was_paused),
        cmocka_unit_test(only_hot_code_needs_names_and_lines),
        cmocka_unit_test(an_active_query_is_shown),
        cmocka_unit_test(code_without_names_has_no_lines_either_and_one_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
