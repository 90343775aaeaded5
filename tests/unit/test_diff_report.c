// Trends, growth, and how a comparison is written.
#include <math.h>

#include "base/text.h"
#include "diff_fixture.h"
#include "query/trend.h"

static struct trend trend_of(const struct diff_fixture *diff, const char *name)
{
    return trend_find(&diff->comparison, &diff_fixture_row(diff, name)->self);
}

static void set_times(struct fixture *side, uint64_t elapsed_ms, uint64_t cpu_ms)
{
    struct run *run = &side->profile.run;
    run->command_ns = elapsed_ms * 1000000;
    run->cpu_ns = cpu_ms * 1000000;
    run->sees_kernel = false;
}

TEST(a_function_is_not_blamed_for_what_samples_do_not_show)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    set_times(diff_fixture_add(&diff, "solve 200\nrest 300"), 500, 500);
    set_times(diff_fixture_add(&diff, "solve 400\nrest 300"), 9000, 1500);
    diff_fixture_compare(&diff, "");
    assert_contains(diff_fixture_write(&diff, "summary", "json"), "so most of that is in waiting");
    assert_contains(diff.text, "only +200 ms of the change of +1.00 s in CPU time, as the kernel");
    assert_contains(diff.text, "of the change in sampled CPU time is in solve");

    diff.comparison.sides[1].queued_share = 0.8;
    assert_contains(diff_fixture_write(&diff, "summary", "json"), "on a busy machine by +7.20 s.");
    assert_null(strstr(diff.text, "most of that is in waiting"));
}

TEST(a_broken_run_passes_no_gate)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_pair(&diff, "solve 900", "solve 90");
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_PASSED);
    diff.sides[1].profile.run.ending.status = 1;
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_INCONCLUSIVE);
    assert_contains(diff_fixture_write(&diff, "summary", "json"), "failed or was cut off");
    diff.sides[0].profile.run.ending.status = 1;
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_PASSED);
    diff.sides[1].profile.run.complete = false;
    assert_int_equal(diff_fixture_gate(&diff, 5), GATE_INCONCLUSIVE);
}

TEST(a_trend_tells_where_the_step_came)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    for (int i = 0; i < 5; i++) {
        AUTO_FREE char *stacks =
            memory_format("step %d\ncreep %d\nblip %d\nflat %d", i < 3 ? 500 : 2000, 300 + 60 * i,
                          i == 1 ? 400 : 100, 300 + i % 2 * 10);
        diff_fixture_add(&diff, stacks);
    }
    diff_fixture_compare(&diff, "");
    assert_true(trend_of(&diff, "step").shape == TREND_STEP && trend_of(&diff, "step").step == 3);
    assert_int_equal(trend_of(&diff, "creep").shape, TREND_GRADUAL);
    assert_true(trend_of(&diff, "blip").shape == TREND_UNEVEN && trend_of(&diff, "blip").step == 1);
    assert_int_equal(trend_of(&diff, "flat").shape, TREND_FLAT);
    assert_contains(diff_fixture_write(&diff, "summary", "text"), "The step came with d ");
    assert_contains(diff.text, "+300% at #4");
}

static struct growth growth_of(const struct diff_fixture *diff, const char *name)
{
    struct growth growth;
    growth_fit(&growth, &diff->comparison, &diff_fixture_row(diff, name)->self.measure,
               diff->request.sizes, diff->request.element_bytes);
    return growth;
}

TEST(growth_finds_laws_and_jumps)
{
    static const double sizes[] = {16, 32, 64, 128, 256};
    AUTO_DIFF struct diff_fixture diff = {0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        double n = sizes[i];
        AUTO_FREE char *stacks =
            memory_format("setup 200\nwalk %.0f\nsort %.0f\npairs %.0f\nchase %.0f\nrare %d", 8 * n,
                          2 * n * log2(n), n * n / 8, n * (n > 64 ? 32 : 8), i == 4 ? 9 : 1);
        struct run *run = &diff_fixture_add(&diff, stacks)->profile.run;
        run->l1_data_bytes = 4096;
        run->l2_bytes = 8192;
    }
    diff_fixture_compare(&diff, "");
    diff.request.sizes = sizes;
    assert_int_equal(growth_of(&diff, "sort").law, GROWTH_LINEAR_LOG);
    struct growth pairs = growth_of(&diff, "pairs");
    diff.request.element_bytes = 64;
    assert_int_equal(growth_of(&diff, "setup").law, GROWTH_CONSTANT);
    assert_int_equal(growth_of(&diff, "walk").law, GROWTH_LINEAR);
    // Across caches, a logarithm may be their doing.
    assert_true(growth_of(&diff, "sort").fitting == (1 << GROWTH_LINEAR | 1 << GROWTH_LINEAR_LOG));
    assert_int_equal(growth_of(&diff, "rare").law, GROWTH_UNKNOWN);
    struct growth chase = growth_of(&diff, "chase");
    assert_true(pairs.law == GROWTH_SQUARE && chase.law == GROWTH_LINEAR);
    assert_float_equal(pairs.exponent, 2, 1e-6);
    assert_true(pairs.exponent_bounds.low > 1.8 && pairs.exponent_bounds.low < 1.99);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_true(pairs.points[i].jump == 0);
        assert_float_equal(chase.points[i].jump, i == 3 ? 4 : 0, 1e-6);
    }
    assert_contains(diff_fixture_write(&diff, "summary", "text"), "4.0× at 8 KiB (L1 → L2)");
    assert_contains(diff.text, "▲ 32.0 ms");
    assert_contains(diff_fixture_write(&diff, "points", "csv"), ",256,16384,memory,32000000,\n");
}

TEST(sizes_are_elements_or_bytes)
{
    AUTO_ARRAY double *sizes = NULL;
    uint64_t element_bytes = 8;
    assert_ok(growth_parse_sizes("10, 1k ,1Ki,16KiB,1.5M,1e7", &element_bytes, &sizes));
    static const double expected[] = {10, 1000, 1024, 2048, 1.5e6, 1e7};
    assert_int_equal(arrlenu(sizes), COUNT_OF(expected));
    assert_memory_equal(sizes, expected, sizeof expected);
    static const char *const wrong[] = {"", "1,", "k", "0", "-4", "2x", "nan", "1e30", "b", "4B"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        array_clear(sizes);
        assert_error(growth_parse_sizes(wrong[i], &element_bytes, &sizes), "is not a size");
    }
    assert_error(growth_parse_sizes("2k,1k", &element_bytes, &sizes), "from the smallest");
}

TEST(the_answer_comes_first_and_doubts_follow)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    struct run *before = &diff_fixture_add(&diff, "main;relax 600\nmain;scan 400")->profile.run;
    struct run *after = &diff_fixture_add(&diff, "main;relax 900\nmain;scan 400")->profile.run;
    before->host = memory_copy_string("ash");
    after->host = memory_copy_string("elm");
    after->ending.status = diff.sides->profile.run.ending.status = 1;
    after->lost = 50;
    diff_fixture_compare(&diff, "");
    diff_fixture_gate(&diff, 5);
    const char *text = diff_fixture_write(&diff, "summary", "text");
    assert_true(
        text_starts_with(text, "Elapsed time rose by 30.0%, 1.00 s → 1.30 s (95% interval"));
    static const char *const parts[] = {"change is in relax (600 ms → 900 ms).",
                                        "Regression: the rise in elapsed time (+30.0%)",
                                        "'ash' in a, and 'elm' in b",
                                        "1 run of b failed",
                                        "assumed noise",
                                        "Note  b: 50 "};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(text, parts[i]);
}

TEST(names_stay_text_in_every_format)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_add(&diff, "=a|<b`\x1b\xff 100\n@c,\"[d](e) 100");
    diff_fixture_add(&diff, "=a|<b`\x1b\xff 400\n@c,\"[d](e) 100")->profile.run.engine[0] = '<';
    diff_fixture_compare(&diff, "");
    const char *markdown = diff_fixture_write(&diff, "summary", "markdown");
    assert_contains(markdown, "is in <code>&#61;a&#124;&#60;b&#96;&#92;x1b&#92;xff</code> (");
    assert_contains(markdown, "| `@c,\"[d](e)` |");
    assert_contains(markdown, "and '\\<erf' in b");
    assert_contains(diff_fixture_write(&diff, "functions", "csv"), "\n'=a|<b");
    for (size_t format = 0; format < diff_format_count; format++) {
        const char *text = diff_fixture_write(&diff, "summary", diff_formats[format].name);
        assert_true(text_is_utf8(text) && !strchr(text, '\x1b'));
    }
}

TEST(every_view_takes_profiles_with_next_to_nothing)
{
    static const double sizes[] = {1, 2, 4};
    for (uint64_t seed = 0; seed < 8; seed++) {
        AUTO_DIFF struct diff_fixture diff = {0};
        for (uint64_t side = 0; side < COUNT_OF(sizes); side++) {
            AUTO_FREE char *stacks = fixture_random_stacks(seed * 3 + side);
            diff_fixture_add(&diff, seed >> side & 1 ? "" : stacks);
        }
        diff_fixture_compare(&diff, "");
        diff_fixture_gate(&diff, 5);
        for (size_t i = 0; i < diff_view_count * diff_format_count; i++) {
            const struct diff_view *view = &diff_views[i / diff_format_count];
            if (view->build == diff_zones || view->build == diff_frames ||
                view->build == diff_calls || view->build == diff_counters ||
                view->build == diff_strong_scaling || view->build == diff_weak_scaling)
                continue;
            diff.request.sizes = view->build == diff_growth || seed % 2 ? sizes : NULL;
            const char *text =
                diff_fixture_write(&diff, view->name, diff_formats[i % diff_format_count].name);
            assert_true(*text && !strstr(text, "nan") && !strstr(text, "inf") &&
                        !strstr(text, "(null)"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_is_not_blamed_for_what_samples_do_not_show),
        cmocka_unit_test(a_broken_run_passes_no_gate),
        cmocka_unit_test(a_trend_tells_where_the_step_came),
        cmocka_unit_test(growth_finds_laws_and_jumps),
        cmocka_unit_test(sizes_are_elements_or_bytes),
        cmocka_unit_test(the_answer_comes_first_and_doubts_follow),
        cmocka_unit_test(names_stay_text_in_every_format),
        cmocka_unit_test(every_view_takes_profiles_with_next_to_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
