// Folded stacks, as the tools that write them do.
#include "foreign_fixture.h"
#include "views/headline.h"

#define FORMAT "folded stacks"

static void expect(const char *text, const char *options, const char *expected)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, text);
    assert_string_equal(fixture_folded(&fixture, options), expected);
    assert_string_equal(fixture_remark(&fixture, "unreadable"), "");
}

TEST(untidy_lines_read_like_clean_ones)
{
    expect("# made on 3 May 2024\n\n  a;b c 1  \n// note 7\na;b c\t2\na;;d;   3\n 4\nworker 1 5",
           "", "[unknown] 4\na;[unknown];d 3\na;b c 3\nworker 1 5\n");
    expect("a 1\nb 2\n", "--metric=samples", "a 1\nb 2\n");
}

TEST(marks_leave_the_names)
{
    const char *text = "run_[j];get_[i];read_[k] 1\nrun_[0];get_[1] 2\n_[k];x_[w] 4\n";
    expect(text, "", "_[k];x_[w] 4\nrun;get 2\nrun;get;read_[k] 1\n");
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, "run;get_[i];at_[i];read_[k] 1\n");
    assert_int_equal(arrlenu(fixture.profile.nodes), 1 + 2);
    assert_string_equal(fixture_folded(&fixture, ""), "run;get;at;read_[k] 1\n");
}

TEST(the_lines_of_a_python_function_are_one_function)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, "f (a.py:9);g (x) 1\nf (a.py:7);g (x) 2\n");
    assert_string_equal(fixture_folded(&fixture, ""), "f;g (x) 3\n");
    const struct names *names = &fixture.profile.names;
    struct function function = names->functions[fixture_function(&fixture, "f")];
    assert_string_equal(names_text(names, function.file), "a.py");
    assert_int_equal(function.line, 7);
}

TEST(fractions_get_a_finer_unit)
{
    expect("a;b 2.0\na;c 1e3\na;d 0.5\na;d .5\n", "--metric=weight", "a;b 2\na;c 1000\na;d 1\n");
    expect("a;b 2\na;c 0.25\n", "--metric=thousandths", "a;b 2000\na;c 250\n");
    expect("a;b 1.5e-05\n", "--metric=millionths", "a;b 15\n");
    expect("a;b 0.30000000000000004\n", "--metric=thousandths", "a;b 300\n");
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, "a;b 9000000000000000000.5\n");
    assert_string_equal(fixture_folded(&fixture, ""), "a;b 9000000000000000000\n");
    assert_contains(fixture_remark(&fixture, "fractions"), "rounded down");
}

TEST(two_weights_are_before_and_after)
{
    expect("a;b 1 2\na;c 3 0\n", "", "a;b 2\n");
    expect("a;b 1 2\na;c 3 0\n", "--metric=before", "a;b 1\na;c 3\n");
}

TEST(nothing_is_dropped_in_silence)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT,
                      "a;b 1\n\na;c -2\na;d 1,000\n#a;e 3\na;f 1e30\na 9223372036854775807\na;b 1\n"
                      "a;b 1\n");
    assert_string_equal(fixture_folded(&fixture, ""), "a;b 3\n");
    assert_string_equal(
        fixture_remark(&fixture, "unreadable"),
        "4 lines cannot be read, and are left out. The first is line 3: its weight is below zero.");
    assert_contains(fixture_remark(&fixture, "commented-out"), "line 5");
}

TEST(nothing_is_invented)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, "a;b 3\n[truncated];b 1\n");
    assert_error(fixture_query(&fixture, "--from=1"), "no time");
    assert_error(fixture_query(&fixture, "--thread=0"), "threads apart");
    assert_error(fixture_query(&fixture, "--cpu=0"), "of no CPU");
    assert_ok(fixture_query(&fixture, ""));
    fixture_expect_notices(&fixture, "truncated only-stacks", "25.0% stands under [truncated]");
    assert_error(fixture_view(&fixture, "threads", (struct view_request){0}), "threads apart");
    assert_error(fixture_view(&fixture, "trace", (struct view_request){0}), "no single events");
    AUTO_FREE char *headline = headline_make(&fixture.index);
    assert_string_equal(headline, "test: a weight of 4.");
}

TEST(too_deep_a_stack_keeps_its_inner_frames)
{
    AUTO_BUFFER struct buffer text = {0};
    for (size_t i = 0; i < PROFILE_MAX_STACK_DEPTH + 10; i++)
        buffer_append_string(&text, "deep;");
    buffer_append_string(&text, "leaf 2\n");
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, buffer_text(&text));
    assert_int_equal(arrlenu(fixture.profile.nodes), 1 + PROFILE_MAX_STACK_DEPTH);
    assert_string_equal(fixture_folded(&fixture, "--collapse-recursion"),
                        "[truncated];deep;leaf 2\n");
}

TEST(other_text_is_not_taken_for_stacks)
{
    const char *texts[] = {"Chapter 1\nIt was a dark night.\n", "1\n2\n", "a;b;1\nc;d;2\n", "# 1\n",
                           "int a;\nreturn a; // 1\n}\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        AUTO_FIXTURE struct fixture fixture;
        assert_error(fixture_read(&fixture, bytes_of_string(texts[i])), "not a dogfish recording");
    }
}

TEST(mutations_do_no_harm)
{
    const char *text = "# note\nmain;solve (a.py:12);dot_[i] 12\r\n[truncated];read_[k] 1.5e2\n"
                       "main;main;f_[j] 922337203685477580\nmain;x 1 0.25\n";
    assert_in_range(fixture_read_mutations(text, 1500), 700, 1499);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_lines_read_like_clean_ones),
        cmocka_unit_test(marks_leave_the_names),
        cmocka_unit_test(the_lines_of_a_python_function_are_one_function),
        cmocka_unit_test(fractions_get_a_finer_unit),
        cmocka_unit_test(two_weights_are_before_and_after),
        cmocka_unit_test(nothing_is_dropped_in_silence),
        cmocka_unit_test(nothing_is_invented),
        cmocka_unit_test(too_deep_a_stack_keeps_its_inner_frames),
        cmocka_unit_test(other_text_is_not_taken_for_stacks),
        cmocka_unit_test(mutations_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
