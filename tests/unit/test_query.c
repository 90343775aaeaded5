// What each query means, by example. test_query_model.c checks the same on random stacks.
#include "fixture.h"
#include "views/rank_views.h"

#define ALL ((struct view_request){0})

static const char solver[] = "main;solve:10>dot:3 4\n"
                             "main;solve:11;libm.so.6!cos;libm.so.6!reduce 3 thread=2 cpu=1\n"
                             "main;libc.so.6!qsort;libc.so.6!merge;compare 2 thread=3\n"
                             "[truncated];libc.so.6!read;[kernel]!copy 1\n";

TEST(folded_stacks_mark_kernel_frames_and_cuts)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, solver);
    assert_string_equal(fixture_folded(&fixture, ""), "[truncated];read;copy_[k] 1\n"
                                                      "main;qsort;merge;compare 2\n"
                                                      "main;solve;cos;reduce 3\n"
                                                      "main;solve;dot 4\n");
    assert_string_equal(fixture_folded(&fixture, "--metric=cpu-ns --focus=dot"), "dot 4000000\n");
}

TEST(recursion_counts_once)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;a;b;a;c 3\nmain;a;a 2\nmain;a 1\n");
    assert_string_equal(fixture_folded(&fixture, "--collapse-recursion"), "main;a 3\nmain;a;c 3\n");
    assert_string_equal(fixture_folded(&fixture, "--focus=a"), "a 1\na;a 2\na;b;a;c 3\n");
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(fixture_rows(&fixture, "heavy", ALL), "a 3 6\nb 0 3\nc 3 3\nmain 0 6\n");
}

TEST(libraries_are_charged_and_flattened)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, solver);
    assert_contains(fixture_folded(&fixture, "--charge-library=libm"), "main;solve 3\n");
    assert_contains(fixture_folded(&fixture, "--charge-library=libm.so.6"), "main;solve 3\n");
    assert_contains(fixture_folded(&fixture, "--charge-library=lib"), "main;solve;cos;reduce 3\n");
    assert_contains(fixture_folded(&fixture, "--charge-library=kernel"), "[truncated];read 1\n");
    assert_contains(fixture_folded(&fixture, "--flatten-library=libc"), "main;qsort;compare 2\n");
    assert_string_equal(fixture_folded(&fixture, "--charge-no-debug"),
                        "[truncated] 1\nmain;compare 2\nmain;solve 3\nmain;solve;dot 4\n");
}

TEST(steps_apply_in_order)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, solver);
    assert_string_equal(fixture_folded(&fixture, "--focus=dot --charge=dot"), "[no caller] 4\n");
    assert_string_equal(fixture_folded(&fixture, "--charge=dot --focus=dot"), "");
}

TEST(filters_take_names_and_numbers)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, solver);
    const char *same[] = {"--thread=worker", "--thread=102", "--process=app --cpu=1-3",
                          "--from=4ms --to=0.007"};
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_string_equal(fixture_folded(&fixture, same[i]), "main;solve;cos;reduce 3\n");
    assert_string_equal(fixture_folded(&fixture, "--process=103"), "main;qsort;merge;compare 2\n");
    assert_string_equal(fixture_folded(&fixture, "--process=tool --thread=main"), "");
}

TEST(mistakes_are_explained)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, solver);
    assert_error(fixture_query(&fixture, "--focus=solvr"), "solve");
    assert_error(fixture_query(&fixture, "--thread=workr"), "worker");
    assert_error(fixture_query(&fixture, "--process=999"), "no process '999'");
    assert_error(fixture_query(&fixture, "--metric=cycles"), "samples");
    assert_error(fixture_query(&fixture, "--from=2 --to=1"), "must come after");
    assert_ok(fixture_query(&fixture, ""));
    assert_error(fixture_view(&fixture, "callers", ALL), "--function");
}

TEST(limits_keep_the_heaviest)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, solver);
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(fixture_rows(&fixture, "heavy", (struct view_request){.limit = 2}),
                        "dot 4 4\nreduce 3 3\n");
    assert_true(fixture.table.is_cut);
    assert_string_equal(fixture_rows(&fixture, "tree", (struct view_request){.limit = 3}),
                        "main 0 9\nmain;solve 0 7\nmain;solve;dot 4 4\n");
    assert_true(fixture.table.is_cut);
    assert_string_equal(fixture_rows(&fixture, "tree", (struct view_request){.depth = 1}),
                        "[truncated] 0 1\nmain 0 9\n");
    assert_ok(fixture_view(&fixture, "tree", ALL));
    assert_false(fixture.table.is_cut);
}

TEST(lines_of_one_function_stay_apart)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;solve:10 2\nmain;solve:11 5\nother>solve:10 1\n");
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(fixture_rows(&fixture, "lines", (struct view_request){.function = "solve"}),
                        "solve 3 3\nsolve 5 5\n");
    assert_int_equal(*(const uint64_t *)table_cell(&fixture.table, 0, "line"), 11);
}

TEST(the_deepest_stack_is_handled)
{
    AUTO_BUFFER struct buffer stacks = {0};
    for (size_t depth = 1; depth < PROFILE_MAX_STACK_DEPTH; depth++)
        buffer_append_string(&stacks, depth % 2 ? "a;" : "b;");
    buffer_append_string(&stacks, "leaf 2");
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, buffer_text(&stacks));
    assert_string_equal(fixture_folded(&fixture, "--collapse-recursion"), "a;leaf 2\n");
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(fixture_rows(&fixture, "heavy", ALL), "a 0 2\nb 0 2\nleaf 2 2\n");
    assert_ok(fixture_view(&fixture, "tree", ALL));
    assert_int_equal(table_row_count(&fixture.table), PROFILE_MAX_STACK_DEPTH);
}

TEST(a_profile_without_samples_has_empty_views)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    assert_string_equal(fixture_folded(&fixture, "--charge-no-debug --collapse-recursion"), "");
    for (size_t i = 0; i < view_count; i++) {
        if (views[i].takes_function || views[i].ignores_stacks || views[i].build == view_waits ||
            views[i].build == view_runs || views[i].build == view_ranks ||
            views[i].build == view_rank_functions)
            continue;
        assert_ok(fixture_view(&fixture, views[i].name, ALL));
        assert_int_equal(table_row_count(&fixture.table), 0);
    }
}

TEST(a_stub_is_charged_with_what_it_leads_to)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main:3;pow@plt 1\nmain:3;libm.so.6!__pow_fma 2\nother:9;pow@plt 4\n"
                           "main:4;labs@plt 8\nmain:4;libc.so.6!labs 16\n"
                           "[truncated];labs@plt 32\n[truncated];libm.so.6!cos 64\n");
    assert_string_equal(fixture_folded(&fixture, "--charge-library=libm"),
                        "[truncated] 64\n[truncated];labs@plt 32\nmain 3\nmain;labs 16\n"
                        "main;labs@plt 8\nother 4\n");
    assert_null(strstr(fixture_folded(&fixture, "--charge=labs"), "labs"));
}

TEST(the_summary_has_no_rows_of_next_to_nothing)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;solve 999\nmain;other 1\n");
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(fixture_rows(&fixture, "summary", ALL), "other 1 1\nsolve 999 999\n");
    assert_string_equal(fixture_rows(&fixture, "summary", (struct view_request){.is_brief = true}),
                        "solve 999 999\n");
}

TEST(a_flat_profile_still_has_a_summary)
{
    AUTO_BUFFER struct buffer stacks = {0};
    for (int i = 0; i < 1000; i++)
        buffer_format(&stacks, "main;f%d 1\n", i);
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, buffer_text(&stacks));
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(
        fixture_view(&fixture, "summary", (struct view_request){.limit = 10, .is_brief = true}));
    assert_int_equal(table_row_count(&fixture.table), 10);
}

TEST(neighbours_that_overlap_are_said_to)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;a;b;a;c 3\nmain;a 1\nother 6\n");
    static const char *const cases[][2] = {{"callers", "70.0%"}, {"callees", "60.0%"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct view_request request = {.function = "a"};
        assert_ok(fixture_query(&fixture, ""));
        assert_ok(fixture_view(&fixture, cases[i][0], request));
        assert_int_equal(arrlenu(fixture.table.notices), 1);
        assert_contains(fixture.table.notices->message, cases[i][1]);
        assert_ok(fixture_query(&fixture, "--collapse-recursion"));
        assert_ok(fixture_view(&fixture, cases[i][0], request));
        assert_null(fixture.table.notices);
    }
}

TEST(roots_that_a_tree_leaves_out_are_counted)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "a;b 5\nc 2\nd 1\n");
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(fixture_rows(&fixture, "tree", (struct view_request){.limit = 2}),
                        "a 0 5\na;b 5 5\n");
    assert_int_equal(fixture.table.omitted, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folded_stacks_mark_kernel_frames_and_cuts),
        cmocka_unit_test(recursion_counts_once),
        cmocka_unit_test(libraries_are_charged_and_flattened),
        cmocka_unit_test(steps_apply_in_order),
        cmocka_unit_test(filters_take_names_and_numbers),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(limits_keep_the_heaviest),
        cmocka_unit_test(lines_of_one_function_stay_apart),
        cmocka_unit_test(the_deepest_stack_is_handled),
        cmocka_unit_test(a_profile_without_samples_has_empty_views),
        cmocka_unit_test(a_stub_is_charged_with_what_it_leads_to),
        cmocka_unit_test(the_summary_has_no_rows_of_next_to_nothing),
        cmocka_unit_test(a_flat_profile_still_has_a_summary),
        cmocka_unit_test(neighbours_that_overlap_are_said_to),
        cmocka_unit_test(roots_that_a_tree_leaves_out_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
