// The text of `perf script`. tests/e2e/test_foreign_text.py has that of the real perf.
#include "foreign_fixture.h"
#include "formats/perf_script/heading.h"
#include "views/headline.h"

#define FORMAT "perf script text"
#define LEAF "\t            124c work+0x1c (/bin/app)\n"
#define ROOT "\t            10d8 main+0x38 (/bin/app)\n"
#define HEAD "app 7 1.5: 10 cycles: \n"

static const char rich[] =
    "# hostname : box\n"
    "Web Content 2 812/830 [003]  1592.002733:        100 cycles:upp: \n"
    "\tffffffff823bdaba read_zero+0x2a ([kernel.kallsyms])\n"
    "  [kernel.kallsyms][ffffffff823bdaba]\n"
    "\t            124c inner+0x1c\n"
    "  p.c:8 (inlined)\n"
    "\t            124c work.isra.0+0x1c (/bin/app (deleted))\n"
    "  p.c:10 (discriminator 2)\n"
    "\t           27304 start_impl+0x84 (inlined)\n"
    "\n"
    "dd 812/812 [001]  1592.001000: PERF_RECORD_LOST lost 9\n"
    "dd 812/812 [001]  1592.001733:         50 cycles:upp: \n"
    "\t             a10 Shape::area(int) const+0x1 (/lib/libgeo.so)\n"
    "\t             b20 [unknown] (/lib/libgeo.so)\n"
    "\t               0 [unknown] ([unknown])\n"
    "\n"
    "dd 812/812 [001]  1592.004733: syscalls:sys_enter_read: fd: 0x3, count: 0x10\n" LEAF;

static void expect(const char *text, const char *expected, const char *unreadable)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, text);
    assert_string_equal(fixture_folded(&fixture, ""), expected);
    if (unreadable)
        assert_contains(fixture_remark(&fixture, "unreadable"), unreadable);
    else
        assert_string_equal(fixture_remark(&fixture, "unreadable"), "");
}

#define SPAN(bytes) (int)(bytes).size, (bytes).size ? (const char *)(bytes).data : ""

TEST(headings_are_told_apart_whatever_fields_they_have)
{
    static const char *const cases[][2] = {
        {"Web Content 2 16194  1593.269566:     250000 cpu-clock:ppp: ",
         "Web Content 2|16194/16194|1593269566000|250000|cpu-clock:ppp|"},
        {"     kworker/0:1    12/13 [001] K      5.000000001: cpu/cycles/u:      400000 f (/a)",
         "kworker/0:1|12/13|5000000001|0|cpu/cycles/u|400000 f (/a)"},
        {"java 19983 cycles:", "java|19983/19983|0|0|cycles|"},
        {"dd     250000 cpu-clock: ", "dd|0/0|0|250000|cpu-clock|"},
        {"sshd: me  4100 cycles: ", "sshd: me|4100/4100|0|0|cycles|"},
        {"16194  1.5:            401000", "|16194/16194|1500000000|0||401000"},
        {"             cc1            401000 add", "cc1|0/0|0|0||401000 add"},
        {":-1    -1 [000] 2024-05-03 10:00:00.123456  2.5: 1 cs: ", ":-1|0/0|2500000000|1|cs|"},
        {"a 7 1.5: 1 page-faults:     7f0000001000           401000 f",
         "a|7/7|1500000000|1|page-faults|401000 f"},
        {"a 7 1.5: 1 cycles: 401000 f (/a)", "a|7/7|1500000000|1|cycles|401000 f (/a)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct heading found;
        assert_true(heading_parse(reader_of(bytes_of_string(cases[i][0])), &found));
        AUTO_FREE char *text =
            memory_format("%.*s|%u/%u|%llu|%llu|%.*s|%.*s", SPAN(found.command), found.pid,
                          found.tid, (unsigned long long)found.time_ns,
                          (unsigned long long)(found.fields & HEADING_PERIOD ? found.period : 0),
                          SPAN(found.event), SPAN(found.frame));
        assert_string_equal(text, cases[i][1]);
    }
}

TEST(every_kind_of_line_is_read)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, rich);
    assert_string_equal(fixture_remark(&fixture, "unreadable"), "");
    const char *first = "start_impl;work;inner;read_zero_[k] 100\n";
    const char *second = "[unknown];[libgeo.so];Shape::area 50\n";
    assert_string_equal(fixture_folded(&fixture, "--thread=830"), first);
    assert_string_equal(fixture_folded(&fixture, "--cpu=3 --metric=cycles"), first);
    assert_string_equal(fixture_folded(&fixture, "--to=0.0005"), second);
    assert_string_equal(fixture_folded(&fixture, "--metric=syscalls:sys_enter_read"), "work 1\n");

    const struct profile *profile = &fixture.profile;
    struct function inner = profile->names.functions[fixture_function(&fixture, "inner")];
    assert_int_equal(inner.line, 8);
    assert_string_equal(profile->modules[inner.module].path, "/bin/app (deleted)");
    assert_string_equal(profile->threads[1].name, "Web Content 2");
    assert_string_equal(profile->run.host, "box");
    assert_int_equal(profile->series[1].counting.precision, PRECISION_NO_SKID_ASKED);
    assert_true(profile->series[1].counting.is_user_only);
    AUTO_FREE char *headline = headline_make(&fixture.index);
    assert_string_equal(headline,
                        "dd, recorded for 3.00 ms. Counted: about 150 cycles:upp, about 1 "
                        "syscalls:sys_enter_read. 3 samples, 9 lost.");
}

TEST(what_the_text_lacks_is_not_made_up)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT,
                      "app 7 1.5: cycles: \n" LEAF "app 7 2.5: instructions: \n" LEAF);
    assert_error(fixture_query(&fixture, "--cpu=0"), "which CPU");
    assert_ok(fixture_query(&fixture, ""));
    AUTO_FREE char *headline = headline_make(&fixture.index);
    assert_string_equal(headline,
                        "app, recorded for 1.00 s. Counted: 1 sample of cycles, 1 sample of "
                        "instructions. 2 samples.");
    assert_ok(fixture_query(&fixture, "--formula=x=instructions/cycles"));
    assert_error(fixture_view(&fixture, "heavy", (struct view_request){0}), "instructions");
}

TEST(blank_lines_comments_and_lost_tabs_change_nothing)
{
    expect(HEAD "\n" LEAF "# note\n\n" ROOT HEAD LEAF ROOT, "main;work 20\n", NULL);
    expect(HEAD "        124c work (/bin/app)\n10d8 main (/bin/app)\n", "main;work 10\n", NULL);
    expect("\n" LEAF ROOT "\n\n" ROOT, "main 1\nmain;work 1\n", NULL);
    expect("app \n" LEAF ROOT "\ndd \n" ROOT, "main 1\nmain;work 1\n", NULL);
}

TEST(an_unreadable_line_joins_no_two_stacks)
{
    expect("A warning.\n" HEAD LEAF ROOT "\nAnother.\n", "main;work 10\n", "2 lines");
    expect(HEAD LEAF "\tnonsense\n" ROOT, "[truncated];work 10\n", "The first is line 3");
    expect(HEAD LEAF "\napp 7 1.\n" ROOT, "work 10\n", "The first is line 4");
    expect(HEAD LEAF "\n# " HEAD ROOT, "work 10\n", "line 5: it is a frame of no sample");
    expect(HEAD LEAF "\t            10d8 main (/bi", "[truncated];work 10\n", "line 3");
    expect(HEAD LEAF "\napp 7 1.6: 1", "work 10\n", "line 4");
}

TEST(a_chain_as_long_as_perf_allows_is_truncated)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_append_string(&text, HEAD);
    for (size_t i = 0; i < 127; i++)
        buffer_append_string(&text, LEAF);
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, buffer_text(&text));
    assert_string_equal(fixture_folded(&fixture, "--collapse-recursion"), "[truncated];work 10\n");
}

TEST(a_heading_of_numbers_alone_is_no_frame_and_no_source_line)
{
    expect("   1001001 \n" LEAF ROOT "\n  20000000 \n" ROOT "\n         5 \n" LEAF ROOT,
           "main 20000000\nmain;work 1001006\n", NULL);
    expect("  123 \n" LEAF ROOT "\n  123 [001] \n" ROOT "\n  123 \n" ROOT, "main 2\nmain;work 1\n",
           NULL);
    AUTO_FIXTURE struct fixture fixture;
    assert_error(fixture_read(&fixture, bytes_of_string("             app  7001 \n")),
                 "holds no samples");
}

TEST(a_last_line_without_an_end_is_cut_off)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, HEAD LEAF ROOT "\n" HEAD LEAF "\t            10d8 ma");
    assert_string_equal(fixture_folded(&fixture, ""), "[truncated];work 10\nmain;work 10\n");
    assert_contains(fixture.profile.damage, "probably cut off");
    assert_false(fixture.profile.run.complete);
}

TEST(the_command_is_the_programs)
{
    static const char *const cases[][2] = {
        {"perf record -o app -g ./app -x", "./app -x"},
        {"perf record -g -- env app", "env app"},
        {"perf record -p 7", "perf record -p 7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FIXTURE struct fixture fixture;
        AUTO_FREE char *text = memory_format("# cmdline : %s\n" HEAD LEAF, cases[i][0]);
        fixture_read_text(&fixture, FORMAT, text);
        assert_string_equal(fixture.profile.run.command, cases[i][1]);
    }
}

TEST(of_very_many_events_the_first_and_the_metric_get_columns)
{
    AUTO_BUFFER struct buffer text = {0};
    for (int i = 0; i < 300; i++)
        buffer_format(&text, "a 1 1.%06d: 7 e%d: \n\t%x f (/a)\n\n", i, i, 1 + i);
    AUTO_FIXTURE struct fixture fixture;
    fixture_read_text(&fixture, FORMAT, buffer_text(&text));
    assert_ok(fixture_query(&fixture, "--metric=e299"));
    assert_int_equal(fixture.index.stacked_count, 300);
    assert_ok(fixture_view(&fixture, "heavy", (struct view_request){0}));
    assert_int_equal(*(const uint64_t *)table_cell(&fixture.table, 0, "e255"), 7);
    assert_int_equal(*(const uint64_t *)table_cell(&fixture.table, 0, "e299"), 7);
    assert_contains(arrlast(fixture.table.notices).message, "Only the first 256 events");
}

TEST(mutations_do_no_harm)
{
    assert_in_range(fixture_read_mutations(rich, 1500), 1000, 1499);
    const char *timeless =
        "app  7001 cycles: \n" LEAF ROOT "\n             app  7001     250000 cycles: "
        "           401000 f+0x1 (/a)\n\napp \n" LEAF;
    assert_in_range(fixture_read_mutations(timeless, 1000), 500, 999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headings_are_told_apart_whatever_fields_they_have),
        cmocka_unit_test(every_kind_of_line_is_read),
        cmocka_unit_test(what_the_text_lacks_is_not_made_up),
        cmocka_unit_test(blank_lines_comments_and_lost_tabs_change_nothing),
        cmocka_unit_test(an_unreadable_line_joins_no_two_stacks),
        cmocka_unit_test(a_chain_as_long_as_perf_allows_is_truncated),
        cmocka_unit_test(a_heading_of_numbers_alone_is_no_frame_and_no_source_line),
        cmocka_unit_test(a_last_line_without_an_end_is_cut_off),
        cmocka_unit_test(the_command_is_the_programs),
        cmocka_unit_test(of_very_many_events_the_first_and_the_metric_get_columns),
        cmocka_unit_test(mutations_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
