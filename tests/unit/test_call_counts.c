// What the rows of a recording say about each function's calls.
#include "fixture.h"
#include "query/call_counts.h"
#include "views/render.h"

static frame_id frame_of(struct fixture *fixture, const char *text)
{
    stack_id stack = fixture_stack(fixture, text);
    return fixture->profile.nodes[fixture->profile.stacks[stack]].frame;
}

static void add(struct fixture *fixture, const char *entry, const char *caller,
                enum entry_state state, uint64_t count)
{
    struct call_count row = {(uint32_t)arrlenu(fixture->profile.call_entries),
                             caller ? frame_of(fixture, caller) : 0, count};
    struct call_entry start = {frame_of(fixture, entry), state};
    arrput(fixture->profile.call_entries, start);
    arrput(fixture->profile.call_counts, row);
    fixture->profile.run.counts_calls = fixture->profile.run.counts_callers = true;
}

static void expect(struct fixture *fixture, const struct call_counts *counts, const char *name,
                   enum calls_kind kind, uint64_t count)
{
    const struct function_calls *calls = &counts->functions[fixture_function(fixture, name)];
    assert_int_equal(calls->kind, kind);
    assert_int_equal(calls->count, count);
}

TEST(copies_add_up_and_parts_do_not)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;libm.so.6!cos 1");
    add(&fixture, "cloned:1", "main:1", ENTRY_COUNTED, 5);
    add(&fixture, "cloned:2", "main:2", ENTRY_COUNTED, 6);
    add(&fixture, "split:1", "main", ENTRY_COUNTED, 10);
    add(&fixture, "split:2", "split:1", ENTRY_OF_PART, 4);
    add(&fixture, "outlined:1", NULL, ENTRY_COUNTED, 1);
    add(&fixture, "outlined:2", NULL, ENTRY_OF_PART, 7);
    add(&fixture, "half:1", NULL, ENTRY_COUNTED, 3);
    add(&fixture, "half:2", NULL, ENTRY_IS_LOOP, 0);
    assert_ok(fixture_query(&fixture, ""));
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, &fixture.analysis);
    expect(&fixture, &counts, "cloned", CALLS_ALL, 11);
    expect(&fixture, &counts, "split", CALLS_ALL, 10);
    expect(&fixture, &counts, "outlined", CALLS_OF_PART, 7);
    expect(&fixture, &counts, "half", CALLS_NOT_PATCHED, 0);
    expect(&fixture, &counts, "main", CALLS_NO_ENTRY, 0);
    expect(&fixture, &counts, "cos", CALLS_OTHER_MODULE, 0);
    assert_int_equal(arrlenu(counts.callers), 3);
    assert_int_equal(map_get(&counts.by_pair, map_pair(fixture_function(&fixture, "cloned"),
                                                       fixture_function(&fixture, "main"))),
                     11);
}

TEST(time_per_call_leaves_inlined_copies_out)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main>dot 50\nmain;dot 4\nmain;dot;leaf 2");
    add(&fixture, "dot", NULL, ENTRY_COUNTED, 2);
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "heavy", (struct view_request){0}));
    assert_int_equal(*(const uint64_t *)table_cell(&fixture.table, 0, "self"), 54);
    assert_int_equal(*(const uint64_t *)table_cell(&fixture.table, 0, "self_per_call_ps"),
                     UINT64_C(2000) * FIXTURE_PERIOD_NS);
    assert_int_equal(*(const uint64_t *)table_cell(&fixture.table, 0, "total_per_call_ps"),
                     UINT64_C(3000) * FIXTURE_PERIOD_NS);
}

static char *render(const struct table *table, size_t width)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    render_table_text(table, (struct terminal){width}, out);
    assert_int_equal(fclose(out), 0);
    return text;
}

TEST(reasons_that_do_not_fit_are_footnotes)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "one 2\ntwo 1");
    add(&fixture, "one", NULL, ENTRY_JUMPED_INTO, 0);
    add(&fixture, "two", NULL, ENTRY_JUMPED_INTO, 0);
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "calls", (struct view_request){0}));
    AUTO_FREE char *wide = render(&fixture.table, 80);
    assert_non_null(strstr(wide, "two       a jump or a return may land in its first bytes\n"));
    AUTO_FREE char *narrow = render(&fixture.table, 40);
    assert_string_equal(narrow, "  calls  function  note\n"
                                "      ?  one       (1)\n"
                                "      ?  two       (1)\n\n"
                                "  (1) a jump or a return may land in its\n"
                                "      first bytes\n");
}

TEST(functions_of_the_header_are_summed_in_a_notice)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "dogfish_game 3\ndogfish_game;dogfish_mark_slowly_ 1");
    add(&fixture, "dogfish_game", NULL, ENTRY_COUNTED, 1);
    add(&fixture, "dogfish_mark_slowly_", NULL, ENTRY_COUNTED, 5);
    add(&fixture, "dogfish_connect_", NULL, ENTRY_COUNTED, 2);
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "calls", (struct view_request){0}));
    assert_int_equal(table_row_count(&fixture.table), 1);
    assert_non_null(strstr(fixture.table.notices->message, "7 calls counted, and 25.0%"));
    assert_ok(fixture_view(&fixture, "flat", (struct view_request){0}));
    assert_int_equal(table_row_count(&fixture.table), 2);
    assert_ok(
        fixture_view(&fixture, "calls", (struct view_request){.function = "dogfish_connect_"}));
    assert_int_equal(*(const uint64_t *)table_cell(&fixture.table, 0, "calls"), 2);
}

TEST(margins_add_up_and_a_late_patch_leaves_bounds)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;libm.so.6!cos 1");
    for (uint64_t deviation = 30; deviation <= 40; deviation += 10) {
        add(&fixture, "hot", NULL, ENTRY_COUNTED, 1000);
        arrlast(fixture.profile.call_counts).deviation = deviation;
        arrlast(fixture.profile.call_counts).bias = 2;
    }
    add(&fixture, "libm.so.6!cos", NULL, ENTRY_COUNTED, 7);
    arrlast(fixture.profile.call_counts).has_missed = true;
    add(&fixture, "libm.so.6!sin", NULL, ENTRY_COUNTED, 0);
    arrlast(fixture.profile.call_counts).has_missed = true;
    assert_ok(fixture_query(&fixture, ""));
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, &fixture.analysis);
    expect(&fixture, &counts, "hot", CALLS_ALL, 2000);
    assert_int_equal(counts.functions[fixture_function(&fixture, "hot")].margin, 2 * 50 + 4);
    expect(&fixture, &counts, "cos", CALLS_JOINED_LATE, 7);
    expect(&fixture, &counts, "sin", CALLS_MISSED, 0);
}

TEST(functions_of_one_name_are_told_apart)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main>copy 1\nmain;Lexer 1");
    add(&fixture, "Lexer", NULL, ENTRY_COUNTED, 2);
    struct names *names = &fixture.profile.names;
    array_each (function, names->functions) {
        if (strcmp(names_text(names, function->name), "copy") == 0) {
            function->name = intern_string(&names->strings, "Lexer");
            function->line = 77;
        }
    }
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "calls", (struct view_request){0}));
    AUTO_FREE char *text = render(&fixture.table, 200);
    assert_contains(text, ":77; inlined");
    assert_contains(strstr(text, "the one at ") + 1, "the one at ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_of_one_name_are_told_apart),
        cmocka_unit_test(copies_add_up_and_parts_do_not),
        cmocka_unit_test(margins_add_up_and_a_late_patch_leaves_bounds),
        cmocka_unit_test(time_per_call_leaves_inlined_copies_out),
        cmocka_unit_test(reasons_that_do_not_fit_are_footnotes),
        cmocka_unit_test(functions_of_the_header_are_summed_in_a_notice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
