// The counter spreadsheet, on readings that a processor with counters might have given.
#include <math.h>

#include "diff_fixture.h"
#include "store_fixture.h"

#define INTERVAL_NS UINT64_C(100000000)

enum { CYCLES, INSTRUCTIONS, REFERENCES, MISSES, BRANCHES, BRANCH_MISSES, CLOCK, READ, WRITTEN };

static void add_event(struct fixture *fixture, const char *name, const char *reason)
{
    bool is_memory = strncmp(name, "memory", 6) == 0;
    arrput(
        fixture->profile.readings.events,
        ((struct read_event){memory_copy_string(name), memory_copy_string(is_memory ? "bytes" : ""),
                             memory_copy_string(""), reason ? memory_copy_string(reason) : NULL,
                             is_memory ? 64 : 1, is_memory}));
}

static void add_events(struct fixture *fixture, bool has_controllers)
{
    static const char *const names[] = {"cycles",       "instructions",    "cache-references",
                                        "cache-misses", "branches",        "branch-misses",
                                        "task-clock",   EVENT_MEMORY_READ, EVENT_MEMORY_WRITTEN};
    fixture_init(fixture, "main 1");
    fixture->profile.run.interval_ns = INTERVAL_NS;
    fixture->profile.run.cache_line_bytes = 64;
    for (size_t i = 0; i < (has_controllers ? COUNT_OF(names) : READ); i++)
        add_event(fixture, names[i], NULL);
}

// Thread 0 is the rest. `counts` has one for each event, or is NULL for nothing.
static struct reading_cell *add_reading(struct fixture *fixture, uint64_t interval,
                                        thread_id thread, const uint64_t *counts)
{
    struct readings *readings = &fixture->profile.readings;
    struct reading_cell *cells = readings_add(
        readings, (struct reading){interval * INTERVAL_NS, (interval + 1) * INTERVAL_NS, thread,
                                   READING_NO_CPU});
    for (size_t i = 0; counts && i < arrlenu(readings->events); i++)
        cells[i] = (struct reading_cell){counts[i], INTERVAL_NS, INTERVAL_NS};
    return cells;
}

static const uint64_t waiting[] = {400000000, 100000000, 20000000,  6000000,
                                   10000000,  10000,     100000000, [WRITTEN] = 0};
static const uint64_t working[] = {400000000, 1200000000, 1000,      0,
                                   100000000, 5000000,    100000000, [WRITTEN] = 0};

// Thread 1 waits for memory in intervals 0 and 1, thread 2 works in 1, and nothing runs in 2. After
// a pause, thread 3 works in interval 5.
static void make_example(struct fixture *fixture)
{
    add_events(fixture, false);
    add_reading(fixture, 0, 0, NULL);
    add_reading(fixture, 0, 1, waiting);
    add_reading(fixture, 1, 0, NULL);
    add_reading(fixture, 1, 2, working);
    add_reading(fixture, 1, 1, waiting);
    add_reading(fixture, 2, 0, NULL);
    add_reading(fixture, 5, 0, NULL);
    add_reading(fixture, 5, 3, working);
}

static struct error *view(struct fixture *fixture, const char *options, unsigned by)
{
    TRY(fixture_query(fixture, options));
    return fixture_view(fixture, "counters",
                        (struct view_request){.by = by, .is_for_people = true});
}

// Its values in all rows, to four digits.
static const char *column(struct fixture *fixture, const char *key)
{
    struct buffer text = {0};
    for (size_t row = 0; row < table_row_count(&fixture->table); row++) {
        double value = *(const double *)table_cell(&fixture->table, row, key);
        buffer_format(&text, isnan(value) ? "%s-" : "%s%.4g", row ? " " : "", value);
    }
    memory_replace_string(&fixture->text, buffer_take_text(&text));
    return fixture->text;
}

static const char *rendered(struct fixture *fixture, __typeof__(render_text) *write)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    const struct view *counters = views;
    while (counters->build != view_counters)
        counters++;
    CLEANUP(notices_free) struct notice *notices = notices_make(&fixture->analysis);
    write(&(struct report){counters, &fixture->analysis, &fixture->table, notices},
          (struct terminal){0}, out);
    assert_int_equal(fclose(out), 0);
    memory_replace_string(&fixture->text, text);
    return text;
}

TEST(built_in_formulas_for_each_interval)
{
    AUTO_FIXTURE struct fixture fixture;
    make_example(&fixture);
    assert_ok(view(&fixture, "", 0));
    assert_string_equal(column(&fixture, "ipc"), "0.25 1.625 - 3");
    assert_string_equal(column(&fixture, "cpi"), "4 0.6154 - 0.3333");
    assert_string_equal(column(&fixture, "cpus"), "1 2 0 1");
    assert_string_equal(column(&fixture, "ghz"), "4 4 - 4");
    assert_string_equal(column(&fixture, "cache_miss_pct"), "30 30 - 0");
    assert_string_equal(column(&fixture, "cache_mpki"), "60 4.615 - 0");
    assert_string_equal(column(&fixture, "branch_miss_pct"), "0.1 4.555 - 5");
    assert_string_equal(column(&fixture, "branch_mpki"), "0.1 3.854 - 4.167");
}

TEST(a_ratio_is_of_sums_and_pauses_are_no_time)
{
    AUTO_FIXTURE struct fixture fixture;
    make_example(&fixture);
    assert_ok(view(&fixture, "", BY_THREAD));
    assert_string_equal(column(&fixture, "ipc"), "0.25 3 3");
    assert_string_equal(column(&fixture, "cpus"), "0.5 0.25 0.25");
    assert_ok(view(&fixture, "", BY_PROCESS));
    assert_string_equal(column(&fixture, "ipc"), "1.167 3");
    assert_ok(view(&fixture, "", BY_INTERVAL | BY_THREAD));
    assert_string_equal(column(&fixture, "ipc"), "0.25 0.25 3 3");
    assert_contains(rendered(&fixture, render_json), "{\"name\":\"ipc\",\"value\":1.625,");
}

TEST(filters_are_followed_or_refused)
{
    AUTO_FIXTURE struct fixture fixture;
    make_example(&fixture);
    zone_fixture_add(&fixture, "100000000 begin load thread=2, 125000000 end load thread=2");
    assert_ok(view(&fixture, "--thread=worker", 0));
    assert_string_equal(column(&fixture, "cycles"), "0 4e+08 0 0");
    assert_ok(view(&fixture, "--from=0.05 --to=0.2", 0));
    assert_string_equal(column(&fixture, "cycles"), "2e+08 8e+08");
    assert_string_equal(column(&fixture, "cpus"), "1 2");
    assert_contains(rendered(&fixture, render_text), "≈200,000,000");
    assert_contains(fixture.text, "  800,000,000");
    assert_ok(view(&fixture, "--zone=load", BY_THREAD));
    assert_string_equal(column(&fixture, "cycles"), "1e+08");
    assert_contains(rendered(&fixture, render_text), "as if it were even");
    assert_error(view(&fixture, "--cpu=0", 0), "--per cpu");
    assert_error(view(&fixture, "", BY_CPU), "--per cpu");
    fixture.profile.run.reads_per_cpu = true;
    assert_error(view(&fixture, "--process=app", 0), "--per thread");
}

TEST(the_rest_is_told_of_or_goes_to_the_only_process)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main 1");
    fixture.profile.run.target = RUN_LAUNCHED;
    add_event(&fixture, "page-faults", NULL);
    add_reading(&fixture, 0, 0, (uint64_t[]){5})->enabled_ns = 0;
    add_reading(&fixture, 0, 2, (uint64_t[]){45});
    assert_ok(view(&fixture, "--thread=worker", 0));
    assert_contains(rendered(&fixture, render_json), "which the filter hides: page-faults 5.");
    assert_ok(view(&fixture, "", BY_PROCESS));
    assert_string_equal(column(&fixture, "page-faults"), "45 5");
    for (size_t i = 2; i < arrlenu(fixture.profile.threads); i++)
        fixture.profile.threads[i].process = fixture.profile.threads[1].process;
    assert_ok(view(&fixture, "--process=app", BY_PROCESS));
    assert_string_equal(column(&fixture, "page-faults"), "50");
    assert_null(strstr(rendered(&fixture, render_json), "the rest"));
}

TEST(scaled_values_are_marked_and_unseen_ones_unknown)
{
    AUTO_FIXTURE struct fixture fixture;
    make_example(&fixture);
    struct reading_cell *cells = fixture.profile.readings.cells;
    cells[1 * READ + CYCLES].running_ns /= 2;
    cells[7 * READ + CYCLES] = (struct reading_cell){.enabled_ns = INTERVAL_NS};
    assert_ok(view(&fixture, "", 0));
    assert_string_equal(column(&fixture, "cycles"), "4e+08 8e+08 0 -");
    assert_string_equal(column(&fixture, "ipc"), "0.25 1.625 - -");
    assert_string_equal(*(char *const *)table_cell(&fixture.table, 0, "scaled"),
                        "ipc cpi ghz cycles");
    assert_null(*(char *const *)table_cell(&fixture.table, 1, "scaled"));
    assert_contains(rendered(&fixture, render_text), "~1,600,000,000");
    assert_contains(fixture.text, "cycles 62.5%");
}

TEST(a_comparison_marks_scaled_counts_and_leaves_out_unseen_ones)
{
    AUTO_DIFF struct diff_fixture diff = {.count = 2};
    for (size_t side = 0; side < 2; side++) {
        add_events(&diff.sides[side], false);
        add_reading(&diff.sides[side], 0, 0, NULL);
    }
    add_reading(&diff.sides[0], 0, 1, waiting);
    struct reading_cell *cells = add_reading(&diff.sides[1], 0, 1, waiting);
    cells[REFERENCES].running_ns /= 4;
    cells[BRANCH_MISSES] = (struct reading_cell){.enabled_ns = INTERVAL_NS};
    diff_fixture_compare(&diff, "");
    const char *text = diff_fixture_write(&diff, "counters", "text");
    assert_contains(text, "~20,000,000");
    assert_contains(text, " 400,000,000");
    assert_null(strstr(text, "branch-misses"));
}

TEST(what_is_not_available_is_null_with_its_reason)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main 1");
    add_event(&fixture, "cycles", "there is no PMU");
    add_event(&fixture, "page-faults", NULL);
    add_reading(&fixture, 0, 0, (uint64_t[]){0, 7});
    assert_ok(view(&fixture, "--formula=x=cycles*0 --formula=y=1/(page-faults-7)", 0));
    assert_string_equal(rendered(&fixture, render_csv),
                        "start_ns,end_ns,seconds,x,y,cycles,page-faults,scaled,estimated\n"
                        "0,100000000,0.10000000000000001,,,,7,,\n");
    assert_ok(view(&fixture, "--formula=x=cycles*0 --formula=y=1/(page-faults-7)", 0));
    assert_contains(rendered(&fixture, render_json), "\"x\":null,\"y\":null,\"cycles\":null");
    assert_contains(fixture.text,
                    "\"formula\":\"cycles*0\",\"help\":null,\"reason\":\"there is no");
    assert_contains(fixture.text, "it divides by zero");
    assert_contains(fixture.text, "Not available, as there is no PMU: cycles.");
    assert_error(view(&fixture, "--formula=x=page-fault", 0), "Did you mean 'page-faults'?");
    assert_ok(view(&fixture, "--formula=x=page-faults*4", 0));
    assert_contains(rendered(&fixture, render_text), " 28 ");
    assert_error(view(&fixture, "--formula=tid=1", 0), "'tid' is taken");
}

TEST(memory_traffic_is_estimated_from_misses)
{
    AUTO_FIXTURE struct fixture fixture;
    make_example(&fixture);
    assert_ok(view(&fixture, "", 0));
    assert_string_equal(column(&fixture, "memory_gb_per_s"), "3.84 3.84 0 0");
    assert_string_equal(column(&fixture, "memory_peak_pct"), "- - - -");
    assert_contains(rendered(&fixture, render_text), "`dogfish bandwidth`");
    fixture.profile.run.peak_bytes_per_second = 12800000000;
    assert_ok(view(&fixture, "", 0));
    assert_string_equal(column(&fixture, "memory_peak_pct"), "30 30 0 0");
    assert_string_equal(*(char *const *)table_cell(&fixture.table, 0, "estimated"),
                        "memory_gb_per_s memory_peak_pct");
}

TEST(memory_controllers_count_for_the_whole_machine)
{
    AUTO_FIXTURE struct fixture fixture;
    add_events(&fixture, true);
    add_reading(&fixture, 0, 0, (uint64_t[]){[READ] = 7000000, [WRITTEN] = 3000000});
    add_reading(&fixture, 0, 1, waiting);
    assert_ok(view(&fixture, "", 0));
    assert_string_equal(column(&fixture, "memory_gb_per_s"), "6.4");
    assert_null(*(char *const *)table_cell(&fixture.table, 0, "estimated"));
    assert_ok(view(&fixture, "", BY_THREAD));
    assert_string_equal(column(&fixture, "memory_gb_per_s"), "- 6.4");
    assert_ok(view(&fixture, "--thread=main", 0));
    assert_string_equal(column(&fixture, "memory_gb_per_s"), "-");
    assert_contains(rendered(&fixture, render_text), "for the whole machine only");
}

TEST(a_chart_joins_intervals_but_not_across_a_pause)
{
    AUTO_FIXTURE struct fixture fixture;
    make_example(&fixture);
    CLEANUP(sheet_deinit) struct sheet sheet;
    assert_ok(sheet_init(&sheet, &fixture.profile, &fixture.query,
                         (struct sheet_layout){BY_INTERVAL, 10 * INTERVAL_NS, INTERVAL_NS + 1}));
    assert_int_equal(arrlenu(sheet.rows), 2);
    assert_int_equal(sheet.rows[0].start_ns, INTERVAL_NS);
    assert_int_equal(sheet.rows[0].end_ns, 3 * INTERVAL_NS);
    AUTO_FREE struct formula_value *values = sheet_values(&sheet, sheet.rows);
    assert_float_equal(values[CYCLES].number, 8e8, 0);
}

TEST(the_file_keeps_readings_and_formulas_and_survives_mutations)
{
    AUTO_FIXTURE struct fixture fixture;
    AUTO_FIXTURE struct fixture wanted;
    make_example(&fixture);
    make_example(&wanted);
    fixture.profile.readings.cells[READ].running_ns =
        wanted.profile.readings.cells[READ].running_ns = 5;
    fixture.profile.run.formulas = memory_copy_string("x = ipc * 2\n");
    AUTO_BUFFER struct buffer file = write_whole(&fixture.profile);

    AUTO_PROFILE struct profile profile;
    assert_ok(load(buffer_bytes(&file), &profile));
    assert_same_rows(profile.readings.rows, wanted.profile.readings.rows);
    assert_same_rows(profile.readings.cells, wanted.profile.readings.cells);
    CLEANUP(sheet_deinit) struct sheet sheet;
    assert_ok(sheet_init(&sheet, &profile, &fixture.query, (struct sheet_layout){0}));
    assert_string_equal(sheet.columns->name, "x");
    assert_true(mutate_rows(file, 300) > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_formulas_for_each_interval),
        cmocka_unit_test(a_ratio_is_of_sums_and_pauses_are_no_time),
        cmocka_unit_test(filters_are_followed_or_refused),
        cmocka_unit_test(the_rest_is_told_of_or_goes_to_the_only_process),
        cmocka_unit_test(scaled_values_are_marked_and_unseen_ones_unknown),
        cmocka_unit_test(a_comparison_marks_scaled_counts_and_leaves_out_unseen_ones),
        cmocka_unit_test(what_is_not_available_is_null_with_its_reason),
        cmocka_unit_test(memory_traffic_is_estimated_from_misses),
        cmocka_unit_test(memory_controllers_count_for_the_whole_machine),
        cmocka_unit_test(a_chart_joins_intervals_but_not_across_a_pause),
        cmocka_unit_test(the_file_keeps_readings_and_formulas_and_survives_mutations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
