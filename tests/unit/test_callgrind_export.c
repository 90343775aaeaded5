// The callgrind files that dogfish writes, and what its own reader makes of them.
#include "fixture.h"
#include "formats/callgrind/cycles.h"
#include "formats/exports/export.h"
#include "formats/foreign.h"
#include "query/call_counts.h"

// For free().
static char *export(struct fixture *fixture, const char *query, struct export_options options)
{
    assert_ok(fixture_query(fixture, query));
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_ok(callgrind_export.write(&fixture->analysis, &options, out));
    fclose(out);
    return text;
}

static void load(struct fixture *fixture, const char *text, const char *query)
{
    *fixture = (struct fixture){0};
    profile_init(&fixture->profile);
    struct bytes bytes = {(const uint8_t *)text, strlen(text)};
    assert_ok(foreign_read_bytes(bytes, "test.out", &fixture->profile));
    assert_null(fixture->profile.damage);
    assert_ok(fixture_query(fixture, query));
}

static struct call_graph parse(const char *text)
{
    struct call_graph graph = {0};
    CLEANUP(input_deinit) struct input_stream input;
    input_init_bytes(&input, (struct bytes){(const uint8_t *)text, strlen(text)}, "test.out");
    assert_ok(graph_parse(&graph, &input));
    return graph;
}

struct sums {
    uint64_t own;      // of its lines, and of the calls that it makes
    uint64_t incoming; // of the calls of it
    uint64_t calls;
    uint32_t id;
};

static struct sums sum_up(const struct call_graph *graph, const char *name)
{
    struct sums sums = {0};
    string_id wanted = intern_find(&graph->strings, name);
    for (uint32_t id = 1; id < arrlenu(graph->rows); id++) {
        struct graph_row row = graph->rows[id];
        uint64_t cost = id < arrlenu(graph->events->by_row) ? graph->events->by_row[id] : 0;
        uint32_t function = graph->places[row.place].function;
        if (graph->functions[function].name == wanted) {
            sums.own += cost;
            sums.id = function;
        }
        if (row.target && graph->functions[graph->places[row.target].function].name == wanted) {
            sums.incoming += cost;
            sums.calls += row.calls;
        }
    }
    return sums;
}

TEST(costs_stand_by_line_and_names_are_spelled_once)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main:3;solve:12 4\nmain:3;solve:13;libm.so.6!cos 2\nmain:4;solve:12 1");
    AUTO_FREE char *text = export(&fixture, "", (struct export_options){0});
    assert_contains(text, "desc: Call counts: none. Each call stands as made once");
    assert_contains(text, "events: samples\nsummary: 7\n");
    assert_contains(text, "cfn=(2) solve\ncalls=1 ");
    assert_contains(text, "\n3 6\n");
    assert_contains(text, "\nfn=(2)\n12 5\ncob=(2) ");
    assert_contains(text, "cfn=(3) cos\ncalls=1 0\n13 2\n");
}

TEST(the_reader_gets_the_unit_and_the_remarks_but_no_made_up_counts)
{
    AUTO_FIXTURE struct fixture before, after;
    fixture_init(&before, "main;solve 4");
    AUTO_ARRAY char **remarks = NULL;
    arrput(remarks, "Much was\nfn=lost.");
    AUTO_FREE char *text =
        export(&before, "--metric=cpu-ns", (struct export_options){true, true, remarks});
    load(&after, text, "--metric=cpu-ns");
    assert_int_equal(after.analysis.metric.unit, METRIC_NS);
    assert_null(after.profile.call_entries);
    fixture_expect_notices(&after, "apportioned comment", "The file says: Much was");
    assert_string_equal(fixture_folded(&after, ""), "app-101;main-101;main;solve 4000000\n");
}

TEST(awkward_names_stay_names)
{
    const char *const names[][2] = {
        {"(1)", "(1)"}, {"(2) other", "(2) other"}, {"=a;\"b\"<c>", "=a;\"b\"<c>"}, {"f'2", "f'2"},
        {" ", "\\x20"}, {"a\nfn=b", "a\\x0afn=b"},  {"bad\xff", "bad\\xff"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FIXTURE struct fixture before, after;
        fixture_init(&before, "main;odd 3\nmain 1");
        struct names *table = &before.profile.names;
        array_each (function, table->functions)
            if (strcmp(names_text(table, function->name), "odd") == 0)
                function->name = intern_string(&table->strings, names[i][0]);
        AUTO_FREE char *text = export(&before, "", (struct export_options){0});
        load(&after, text, "");
        AUTO_FREE struct cost *costs = analysis_costs(&after.analysis, &after.index.by_function);
        assert_int_equal(costs[fixture_function(&after, names[i][1])].self, 3);
    }
}

static void add_count(struct fixture *fixture, const char *entry, const char *caller,
                      uint64_t count)
{
    struct profile *profile = &fixture->profile;
    stack_id stacks[] = {fixture_stack(fixture, entry),
                         caller ? fixture_stack(fixture, caller) : 0};
    struct call_count row = {(uint32_t)arrlenu(profile->call_entries),
                             profile->nodes[profile->stacks[stacks[1]]].frame, count};
    arrput(profile->call_entries,
           (struct call_entry){profile->nodes[profile->stacks[stacks[0]]].frame});
    arrput(profile->call_counts, row);
    profile->run.counts_calls = profile->run.counts_callers = true;
}

TEST(real_counts_are_used_unless_a_filter_makes_them_wrong)
{
    AUTO_FIXTURE struct fixture fixture, after;
    fixture_init(&fixture, "main:3;solve:9 4\nmain:4;solve:9 1 thread=2");
    add_count(&fixture, "solve:8", "main:3", 100);
    add_count(&fixture, "solve:8", "main:4", 20);
    add_count(&fixture, "solve:8", NULL, 3);
    add_count(&fixture, "unsampled:1", "solve:10", 7);
    AUTO_FREE char *text = export(&fixture, "", (struct export_options){0});
    assert_contains(text, "desc: Call counts: exact.\n");
    assert_contains(text, "calls=100 ");
    load(&after, text, "");
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, &after.analysis);
    assert_int_equal(counts.functions[fixture_function(&after, "solve")].count, 123);
    assert_int_equal(counts.functions[fixture_function(&after, "unsampled")].count, 7);

    AUTO_FREE char *filtered = export(&fixture, "--thread=worker", (struct export_options){0});
    assert_contains(filtered, "desc: Call counts: none.");
    assert_null(strstr(filtered, "calls=20"));
}

TEST(counts_without_callers_still_add_up)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main:3;solve 4\nmain:4;solve 1\nmain;libm.so.6!cos 1");
    add_count(&fixture, "solve", NULL, 50);
    AUTO_FREE char *text = export(&fixture, "", (struct export_options){0});
    assert_contains(text, "a call that was not stands as made once");
    CLEANUP(graph_deinit) struct call_graph graph = parse(text);
    assert_int_equal(sum_up(&graph, "solve").calls, 50);
    assert_int_equal(sum_up(&graph, "cos").calls, 1);
}

static bool is_in_cycle(const struct call_graph *graph, uint32_t function)
{
    CLEANUP(graph_groups_deinit) struct graph_groups groups = graph_groups_make(graph);
    for (uint32_t id = 1; id < arrlenu(graph->functions); id++)
        if (id != function && groups.of_function[id] == groups.of_function[function])
            return true;
    return false;
}

// Other tools take a total to be the sum of the calls of a function, if there are any.
TEST(self_costs_and_totals_survive_any_recursion)
{
    size_t outside_cycles = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        AUTO_FIXTURE struct fixture before, after;
        AUTO_FREE char *stacks = fixture_random_stacks(seed);
        fixture_init(&before, stacks);
        fixture_add(&before, "top;top;a;end 3\ntop;b>end;end 2");
        AUTO_FREE char *text =
            export(&before, seed % 2 ? "" : "--charge=c", (struct export_options){seed % 3 == 0});
        assert_contains(text, "desc: Recursion:");
        CLEANUP(graph_deinit) struct call_graph graph = parse(text);
        load(&after, text, "");
        AUTO_FREE struct cost *costs = analysis_costs(&before.analysis, &before.index.by_function);
        AUTO_FREE struct cost *read = analysis_costs(&after.analysis, &after.index.by_function);
        for (function_id id = FIRST_STORED_FUNCTION; id < before.index.by_function.count; id++) {
            if (!costs[id].total)
                continue;
            struct sums sums = sum_up(&graph, before.index.function_names[id]);
            assert_int_equal(sums.calls ? sums.incoming : sums.own, costs[id].total);
            struct cost found = read[fixture_function(&after, before.index.function_names[id])];
            assert_int_equal(found.self, costs[id].self);
            if (!is_in_cycle(&graph, sums.id)) {
                assert_int_equal(found.total, costs[id].total);
                outside_cycles++;
            }
        }
    }
    assert_true(outside_cycles >= 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_stand_by_line_and_names_are_spelled_once),
        cmocka_unit_test(the_reader_gets_the_unit_and_the_remarks_but_no_made_up_counts),
        cmocka_unit_test(awkward_names_stay_names),
        cmocka_unit_test(real_counts_are_used_unless_a_filter_makes_them_wrong),
        cmocka_unit_test(counts_without_callers_still_add_up),
        cmocka_unit_test(self_costs_and_totals_survive_any_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
