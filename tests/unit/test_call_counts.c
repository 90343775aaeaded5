// What the rows of a recording say about each function's calls.
#include "fixture.h"
#include "query/call_counts.h"

static frame_id frame_of(struct fixture *fixture, const char *text)
{
    stack_id stack = fixture_stack(fixture, text);
    return fixture->profile.nodes[fixture->profile.stacks[stack]].frame;
}

static void add(struct fixture *fixture, const char *entry, const char *caller,
                enum entry_state state, uint64_t count)
{
    struct call_count row = {frame_of(fixture, entry), caller ? frame_of(fixture, caller) : 0,
                             state, count};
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
    expect(&fixture, &counts, "cloned", CALLS_EXACT, 11);
    expect(&fixture, &counts, "split", CALLS_EXACT, 10);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_add_up_and_parts_do_not),
        cmocka_unit_test(time_per_call_leaves_inlined_copies_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
