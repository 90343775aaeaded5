// What a comparison finds, whom it blames, and what its gate decides.
#include <math.h>

#include "diff_fixture.h"
#include "zone_fixture.h"

#define BASE "main;relax 600\nmain;scan 300\nmain;old 100"

TEST(a_slowdown_is_found_and_named)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    const struct comparison *comparison = diff_fixture_pair(
        &diff, BASE, "main;relax 1000\nmain;scan 310\nmain;fresh 90\nmain;rare 2");
    assert_string_equal(comparison->culprit->function->name, "relax");
    assert_true(!comparison->carrier && !comparison->shifts_alike);
    assert_int_equal(diff_fixture_row(&diff, "scan")->self.finding, FINDING_NOISE);
    assert_int_equal(diff_fixture_row(&diff, "main")->self.finding, FINDING_SAME);
    assert_int_equal(diff_fixture_row(&diff, "main")->total.finding, FINDING_ROSE);
    assert_int_equal(diff_fixture_row(&diff, "old")->presence, PRESENT_GONE);
    assert_int_equal(diff_fixture_row(&diff, "fresh")->presence, PRESENT_NEW);
    assert_int_equal(diff_fixture_row(&diff, "rare")->presence, PRESENT_IN_BOTH);
    assert_int_equal(diff_fixture_gate(&diff, 60), GATE_PASSED);
    assert_int_equal(diff_fixture_gate(&diff, 45), GATE_INCONCLUSIVE);
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_FAILED);
    assert_int_equal(diff.gate.subject, GATE_ON_ELAPSED);

    diff_fixture_compare(&diff, "--focus=scan");
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_INCONCLUSIVE);
    assert_int_equal(diff.gate.subject, GATE_ON_TOTAL);
}

TEST(a_change_in_a_library_is_laid_at_its_caller)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    const struct comparison *comparison =
        diff_fixture_pair(&diff, "main;step;wave;libm.so!cos 200\nmain;step 100\nmain;scan 500",
                          "main;step;wave;libm.so!cos 600\nmain;step 100\nmain;scan 500");
    assert_string_equal(comparison->culprit->function->name, "cos");
    assert_string_equal(comparison->carrier->function->name, "wave");
}

TEST(inlining_without_debug_info_is_not_blamed)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    const struct comparison *comparison = diff_fixture_pair(
        &diff, "main;solve;dot 500\nmain;solve 50\nmain;scan 300", "main;solve 560\nmain;scan 600");
    assert_string_equal(diff_fixture_row(&diff, "dot")->traded_with->name, "solve");
    assert_string_equal(comparison->culprit->function->name, "scan");
}

TEST(a_slower_machine_shifts_all_alike)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    const struct comparison *comparison =
        diff_fixture_pair(&diff, BASE, "main;relax 910\nmain;scan 440\nmain;old 155");
    assert_true(comparison->shifts_alike && !comparison->culprit);

    AUTO_DIFF struct diff_fixture one = {0};
    assert_false(diff_fixture_pair(&one, "hot 950\ncold 50", "hot 1400\ncold 60")->shifts_alike);
}

TEST(samples_at_other_rates_compare_as_time)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_add(&diff, "hot 100")->profile.series->period_ns *= 10;
    diff_fixture_add(&diff, "hot 980\nslight 20");
    const struct comparison *comparison = diff_fixture_compare(&diff, "--metric=samples");
    assert_true(comparison->unit == METRIC_NS && compared_difference(&comparison->total) == 0);
    // Two samples were due in the first, and none is no surprise.
    assert_int_equal(diff_fixture_row(&diff, "slight")->self.finding, FINDING_NOISE);
}

TEST(exact_counts_have_no_noise)
{
    AUTO_DIFF struct diff_fixture diff = {.count = 2};
    heap_fixture_init(&diff.sides[0], "1 malloc 1000 stack=main;load\n2 malloc 8 stack=main");
    heap_fixture_init(&diff.sides[1], "1 malloc 1030 stack=main;load\n2 malloc 8 stack=main");
    const struct comparison *comparison = diff_fixture_compare(&diff, "");
    assert_true(comparison->total.change.difference.low == 30);
    assert_string_equal(comparison->culprit->function->name, "load");
    assert_int_equal(diff_fixture_gate(&diff, 2), GATE_FAILED);
    assert_int_equal(diff_fixture_gate(&diff, 3), GATE_PASSED);
    assert_int_equal(diff_fixture_compare(&diff, "--metric=allocs")->total.finding, FINDING_SAME);
    assert_int_equal(diff_fixture_gate(&diff, 0), GATE_PASSED);
}

static void add_sampled_heap(struct fixture *side, uint64_t small_count)
{
    heap_fixture_init(side, "");
    side->profile.heaps->sample_bytes = 100000;
    origin_id origin = heap_fixture_origin(side, (struct origin){fixture_stack(side, "main"), 1});
    for (uint64_t time_ns = 1; time_ns <= 200 + small_count; time_ns++)
        assert_true(heap_fixture_apply(side, time_ns, origin, time_ns > 200 ? 9 : 1000000));
}

TEST(a_sampled_count_is_as_uncertain_as_its_small_blocks)
{
    static const struct {
        uint64_t small_count;
        enum finding finding;
    } rows[] = {{26, FINDING_NOISE}, {60, FINDING_ROSE}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_DIFF struct diff_fixture diff = {.count = 2};
        add_sampled_heap(&diff.sides[0], 18);
        add_sampled_heap(&diff.sides[1], rows[i].small_count);
        assert_int_equal(diff_fixture_compare(&diff, "--metric=allocs")->total.finding,
                         rows[i].finding);
    }
}

TEST(a_function_is_as_uncertain_as_its_own_blocks)
{
    AUTO_DIFF struct diff_fixture diff = {.count = 2};
    for (uint64_t i = 0; i < 2; i++) {
        struct fixture *side = &diff.sides[i];
        add_sampled_heap(side, 2 * i);
        origin_id origin =
            heap_fixture_origin(side, (struct origin){fixture_stack(side, "load"), 1});
        for (uint64_t block = 0; block < 50 + 100 * i; block++)
            assert_true(heap_fixture_apply(side, 1000 + block, origin, 4000));
    }
    diff_fixture_compare(&diff, "--metric=allocs");
    assert_int_equal(diff_fixture_row(&diff, "load")->self.finding, FINDING_ROSE);
    // Two samples of small blocks make its count a hundred times as large.
    assert_int_equal(diff_fixture_row(&diff, "main")->self.finding, FINDING_NOISE);
}

TEST(an_exact_zero_passes_unless_the_query_missed)
{
    AUTO_DIFF struct diff_fixture diff = {.count = 2};
    for (size_t i = 0; i < 2; i++)
        heap_fixture_init(&diff.sides[i], "1 malloc 1000 stack=main;load");
    diff_fixture_compare(&diff, "--kind=calloc");
    assert_int_equal(diff_fixture_gate(&diff, 1), GATE_PASSED);
    diff_fixture_compare(&diff, "--cpu=7");
    assert_int_equal(diff_fixture_gate(&diff, 1), GATE_INCONCLUSIVE);
    diff_fixture_compare(&diff, "--kind=mmap");
    assert_int_equal(diff_fixture_gate(&diff, 1), GATE_INCONCLUSIVE);
}

TEST(a_trace_that_saw_less_proves_no_gain)
{
    static const struct {
        struct run lack;
        enum gate_flaw flaw;
    } rows[] = {{{0}, GATE_SOUND},
                {{.is_full = true}, GATE_BROKEN_RUN},
                {{.untraced_count = 1}, GATE_UNSEEN},
                {{.left_running = 1}, GATE_UNSEEN},
                {{.lost = 1000}, GATE_UNSEEN}};
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        AUTO_DIFF struct diff_fixture diff = {.count = 2};
        size_t smaller = i % 2;
        heap_fixture_init(&diff.sides[smaller], "1 malloc 10 stack=main");
        heap_fixture_init(&diff.sides[!smaller], "1 malloc 1000 stack=main");
        struct run *run = &diff.sides[smaller].profile.run;
        run->is_full = rows[i / 2].lack.is_full;
        run->untraced_count = rows[i / 2].lack.untraced_count;
        run->left_running = rows[i / 2].lack.left_running;
        run->lost = rows[i / 2].lack.lost;
        diff_fixture_compare(&diff, "");
        assert_int_equal(diff_fixture_gate(&diff, 5), rows[i / 2].flaw ? GATE_INCONCLUSIVE
                                                      : smaller        ? GATE_PASSED
                                                                       : GATE_FAILED);
        assert_int_equal(diff.gate.flaw, rows[i / 2].flaw);
    }
}

TEST(a_maybe_takes_no_blame_from_what_surely_rose)
{
    AUTO_DIFF struct diff_fixture diff = {.count = 2};
    for (uint64_t i = 0; i < 2; i++) {
        struct fixture *side = &diff.sides[i];
        add_sampled_heap(side, 20 + 15 * i);
        origin_id origin =
            heap_fixture_origin(side, (struct origin){fixture_stack(side, "load"), 1});
        for (uint64_t block = 0; block < 100 + 1000 * i; block++)
            assert_true(heap_fixture_apply(side, 1000 + block, origin, 1000));
        origin = heap_fixture_origin(side, (struct origin){fixture_stack(side, "keep"), 1});
        for (uint64_t block = 0; block < 100; block++)
            assert_true(heap_fixture_apply(side, 5000 + block, origin, 1000));
    }
    const struct comparison *comparison = diff_fixture_compare(&diff, "--metric=allocs");
    assert_int_equal(diff_fixture_row(&diff, "main")->self.finding, FINDING_MAYBE);
    assert_true(finding_is_sure(comparison->total.finding) && !comparison->culprit);
}

TEST(a_stretch_of_a_run_is_judged_only_on_the_word_of_the_user)
{
    static const struct {
        const char *query;
        bool are_whole[2];
        enum gate_flaw flaw;
    } rows[] = {{"", {true, true}, GATE_SOUND},
                {"--to=900", {true, true}, GATE_SOUND},
                {"--to=0.000000005", {true, true}, GATE_STRETCH},
                {"--from=0.000000001", {true, true}, GATE_STRETCH},
                {"", {true, false}, GATE_STRETCH},
                {"", {false, true}, GATE_STRETCH},
                {"", {false, false}, GATE_STRETCH}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_DIFF struct diff_fixture diff = {.count = 2};
        heap_fixture_init(&diff.sides[0], "2 malloc 10 stack=main\n9 malloc 1 stack=main");
        heap_fixture_init(&diff.sides[1], "2 malloc 1000 stack=main\n9 malloc 1 stack=main");
        for (size_t side = 0; side < 2; side++)
            diff.sides[side].profile.run.is_whole_run = rows[i].are_whole[side];
        diff_fixture_compare(&diff, rows[i].query);
        assert_int_equal(diff_fixture_gate(&diff, 5),
                         rows[i].flaw ? GATE_INCONCLUSIVE : GATE_FAILED);
        assert_int_equal(diff.gate.flaw, rows[i].flaw);
        diff.comparison.has_same_work = true;
        assert_int_equal(diff_fixture_gate(&diff, 5), GATE_FAILED);
        const char *text = diff_fixture_write(&diff, "summary", "json");
        assert_int_equal(strstr(text, "holds only if they did the same work") != NULL,
                         rows[i].flaw != GATE_SOUND);
    }
}

TEST(a_range_that_joins_runs_is_a_stretch)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_pair(&diff, "main 1000\n--\nmain 1000\n--\nmain 1000", "main 1200\n--\nmain 1200");
    diff_fixture_compare(&diff, "--to=900");
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_INCONCLUSIVE);
    const char *text = diff_fixture_write(&diff, "summary", "json");
    assert_contains(text, "\"reason\":\"stretch\"");
    assert_contains(text, "3.00 s and 2.40 s long");
}

TEST(a_recording_in_between_does_not_change_what_is_judged)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_add(&diff, "main 1000");
    diff_fixture_add(&diff, "main 1000")->profile.run.is_whole_run = false;
    struct run *last = &diff_fixture_add(&diff, "main 1000")->profile.run;
    last->command_ns = last->recorded_ns = last->elapsed_ns *= 2;
    assert_ok(gate_judge_ends(diff_fixture_compare(&diff, ""), false, 0.2, &diff.gate));
    assert_true(diff.gate.outcome == GATE_FAILED && diff.gate.subject == GATE_ON_ELAPSED);
    diff.request.gate = &diff.gate;
    assert_contains(diff_fixture_write(&diff, "summary", "json"), "elapsed time (+100%)");
}

TEST(a_pass_on_cpu_time_says_that_waiting_was_not_judged)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_pair(&diff, "main 1000", "main 1000");
    assert_int_equal(diff_fixture_gate(&diff, 50), GATE_PASSED);
    assert_null(strstr(diff_fixture_write(&diff, "summary", "json"), "Not judged"));
    diff_fixture_compare(&diff, "--metric=cpu-ns");
    assert_int_equal(diff_fixture_gate(&diff, 50), GATE_PASSED);
    assert_contains(diff_fixture_write(&diff, "summary", "json"), "Not judged: waiting.");
}

TEST(short_lives_vary_as_times_do)
{
    AUTO_DIFF struct diff_fixture diff = {.count = 2};
    for (size_t i = 0; i < 2; i++)
        heap_fixture_init(&diff.sides[i], "1 malloc 10 stack=main\n2 free 0 stack=main");
    assert_int_equal(diff_fixture_compare(&diff, "--metric=allocs")->total.finding, FINDING_SAME);
    assert_int_equal(diff_fixture_compare(&diff, "--metric=short-lived")->total.finding,
                     FINDING_NOISE);
}

TEST(an_estimated_count_is_marked_and_rounded)
{
    AUTO_DIFF struct diff_fixture diff = {.count = 2};
    add_sampled_heap(&diff.sides[0], 20);
    add_sampled_heap(&diff.sides[1], 60);
    diff_fixture_compare(&diff, "--metric=allocs");
    assert_contains(diff_fixture_write(&diff, "summary", "json"), "~200,000 → ~600,000");
    assert_contains(diff_fixture_write(&diff, "overall", "text"), "+400,000");
    assert_contains(diff_fixture_write(&diff, "overall", "json"), "\"estimated\":true");
}

TEST(a_series_of_estimates_is_marked)
{
    AUTO_DIFF struct diff_fixture diff = {.count = 3};
    for (int i = 0; i < 3; i++)
        add_sampled_heap(&diff.sides[i], 20 << i);
    diff_fixture_compare(&diff, "--metric=allocs");
    assert_contains(diff_fixture_write(&diff, "recordings", "text"), "~400,000");
    assert_contains(diff_fixture_write(&diff, "points", "text"), "~400,000");
    assert_contains(diff_fixture_write(&diff, "points", "json"), "\"estimated\":true");
    diff.request.sizes = (double[]){1000, 2000, 4000};
    assert_contains(diff_fixture_write(&diff, "growth", "text"), "~800,000");
    assert_contains(diff_fixture_write(&diff, "summary", "text"), " ~200 ");
    assert_contains(diff_fixture_write(&diff, "growth", "json"), "These are estimates");
}

TEST(an_empty_query_is_not_blamed_on_noise)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_pair(&diff, BASE, BASE);
    diff_fixture_compare(&diff, "--from=900");
    diff.comparison.has_same_work = true;
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_INCONCLUSIVE);
    assert_int_equal(diff.gate.flaw, GATE_NOTHING_AT_ALL);
    assert_int_equal(diff.comparison.total.finding, FINDING_NOISE);
}

TEST(runs_made_in_turn_are_paired)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    const struct comparison *comparison =
        diff_fixture_pair(&diff, "f 100\n--\nf 200\n--\nf 150\n--\nf 300\n--\nf 120",
                          "f 120\n--\nf 222\n--\nf 171\n--\nf 325\n--\nf 139");
    assert_true(comparison->total.change.before == 174e6 && !comparison->is_paired);
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_INCONCLUSIVE);
    diff.sides[0].profile.run.pairing = diff.sides[1].profile.run.pairing = 7;
    diff_fixture_compare(&diff, "");
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_FAILED);
    assert_true(diff_fixture_compare(&diff, "--run=2")->elapsed.change.after == 222e6);
}

static void set_times(struct fixture *side, unsigned elapsed_ms, unsigned cpu_ms,
                      unsigned queued_ms)
{
    struct run *run = &side->profile.run;
    run->command_ns = (uint64_t)elapsed_ms * FIXTURE_PERIOD_NS;
    run->cpu_ns = (uint64_t)cpu_ms * FIXTURE_PERIOD_NS;
    run->queued_ns = (uint64_t)queued_ms * FIXTURE_PERIOD_NS;
}

TEST(the_gate_weighs_elapsed_against_cpu_time)
{
    static const struct {
        unsigned elapsed_ms, cpu_ms, queued_ms;
        bool fails;
        enum gate_subject subject;
    } rows[] = {
        {1500, 1000, 0, true, GATE_ON_ELAPSED},    // it sleeps
        {1500, 1000, 500, false, GATE_ON_ELAPSED}, // other work took its CPU
        {1000, 1500, 0, true, GATE_ON_CPU},
        {500, 1500, 0, false, GATE_ON_ELAPSED}, // it went parallel
    };
    AUTO_DIFF struct diff_fixture diff = {0};
    set_times(diff_fixture_add(&diff, "f 10"), 1000, 1000, 0);
    diff_fixture_add(&diff, "f 10");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        set_times(&diff.sides[1], rows[i].elapsed_ms, rows[i].cpu_ms, rows[i].queued_ms);
        diff_fixture_compare(&diff, "");
        assert_int_equal(diff_fixture_gate(&diff, 5) == GATE_FAILED, rows[i].fails);
        assert_int_equal(diff.gate.subject, rows[i].subject);
    }
}

static void add_frames(struct fixture *fixture, unsigned draw_ms, const char *extra)
{
    AUTO_BUFFER struct buffer marks = {0};
    unsigned ms = 1;
    for (int frame = 0; frame < 20; frame++, ms += 3 + draw_ms)
        buffer_format(&marks,
                      "%u000000 frame -, %u000001 begin draw, %u000001 end draw, "
                      "%u000002 begin %s, %u000002 end %s, ",
                      ms, ms, ms + draw_ms, ms + draw_ms, extra, ms + draw_ms + 2, extra);
    buffer_format(&marks, "%u000000 frame -", ms);
    zone_fixture_add(fixture, buffer_text(&marks));
}

TEST(zones_and_frames_are_matched_by_name)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    add_frames(diff_fixture_add(&diff, "f 300"), 4, "tidy");
    add_frames(diff_fixture_add(&diff, "f 300"), 7, "sweep");
    CLEANUP(compared_zones_deinit) struct compared_zones zones;
    compared_zones_init(&zones, diff_fixture_compare(&diff, ""));
    assert_int_equal(arrlenu(zones.zones), 3);
    if (!zones.zones)
        abort();
    const struct compared *draw = zones.zones[0].figures;
    assert_true(draw[ZONE_SELF].change.after == 140e6 && draw[ZONE_MEAN].change.before == 4e6);
    assert_true(draw[ZONE_CALLS].finding == FINDING_SAME && draw[ZONE_P99].finding == FINDING_ROSE);
    assert_true(zones.zones[1].presence == PRESENT_NEW && zones.zones[2].presence == PRESENT_GONE);
    assert_null(zones.zones[1].figures[ZONE_MEAN].measure.values);
    assert_true(zones.has_frames && compared_difference(&zones.frames.figures[ZONE_MEDIAN]) == 3e6);
    assert_contains(diff_fixture_write(&diff, "summary", "text"), "Frames:");
    assert_contains(diff_fixture_write(&diff, "zones", "json"), "\"mean_after\":7000000");
}

enum { TRIALS = 200, RUNS = 4, FUNCTIONS = 8 };

// Runs of about 100 samples, which fall on the functions by chance.
static char *simulate(uint64_t *seed)
{
    struct buffer text = {0};
    for (int run = 0; run < RUNS; run++) {
        unsigned counts[FUNCTIONS] = {0};
        for (long left = lround(100 + 6 * random_normal(seed)); left > 0; left--)
            counts[random_below(seed, 1 + random_below(seed, FUNCTIONS))]++;
        for (int i = 0; i < FUNCTIONS; i++)
            buffer_format(&text, "f%d %u\n", i, counts[i]);
        buffer_append_string(&text, "--\n");
    }
    return buffer_take_text(&text);
}

// Paired, so that nothing but the data widens the intervals.
TEST(noise_is_called_noise_at_the_stated_rate)
{
    uint64_t seed = 1;
    unsigned wholes = 0, any_function = 0, failures = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        AUTO_DIFF struct diff_fixture diff = {0};
        for (int side = 0; side < 2; side++) {
            AUTO_FREE char *stacks = simulate(&seed);
            diff_fixture_add(&diff, stacks)->profile.run.pairing = 1;
        }
        const struct comparison *comparison = diff_fixture_compare(&diff, "");
        bool has_finding = false;
        array_each (row, comparison->functions)
            has_finding |= finding_is_sure(row->self.finding);
        any_function += has_finding;
        wholes += finding_is_sure(comparison->elapsed.finding);
        failures += diff_fixture_gate(&diff, 0) == GATE_FAILED;
    }
    // 10 are due, and these bounds are two and a half standard deviations from that.
    assert_in_range(wholes, 3, 17);
    assert_in_range(any_function, 0, 17);
    assert_in_range(failures, 0, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slowdown_is_found_and_named),
        cmocka_unit_test(a_change_in_a_library_is_laid_at_its_caller),
        cmocka_unit_test(inlining_without_debug_info_is_not_blamed),
        cmocka_unit_test(a_slower_machine_shifts_all_alike),
        cmocka_unit_test(samples_at_other_rates_compare_as_time),
        cmocka_unit_test(exact_counts_have_no_noise),
        cmocka_unit_test(a_sampled_count_is_as_uncertain_as_its_small_blocks),
        cmocka_unit_test(a_function_is_as_uncertain_as_its_own_blocks),
        cmocka_unit_test(an_exact_zero_passes_unless_the_query_missed),
        cmocka_unit_test(a_trace_that_saw_less_proves_no_gain),
        cmocka_unit_test(a_maybe_takes_no_blame_from_what_surely_rose),
        cmocka_unit_test(a_stretch_of_a_run_is_judged_only_on_the_word_of_the_user),
        cmocka_unit_test(a_range_that_joins_runs_is_a_stretch),
        cmocka_unit_test(a_recording_in_between_does_not_change_what_is_judged),
        cmocka_unit_test(a_pass_on_cpu_time_says_that_waiting_was_not_judged),
        cmocka_unit_test(short_lives_vary_as_times_do),
        cmocka_unit_test(an_estimated_count_is_marked_and_rounded),
        cmocka_unit_test(a_series_of_estimates_is_marked),
        cmocka_unit_test(an_empty_query_is_not_blamed_on_noise),
        cmocka_unit_test(runs_made_in_turn_are_paired),
        cmocka_unit_test(the_gate_weighs_elapsed_against_cpu_time),
        cmocka_unit_test(zones_and_frames_are_matched_by_name),
        cmocka_unit_test(noise_is_called_noise_at_the_stated_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
