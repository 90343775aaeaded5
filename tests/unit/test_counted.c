// Counted events as metrics, their ratios for each function, and their place in the file.
#include <math.h>

#include "diff_fixture.h"
#include "store_fixture.h"
#include "views/headline.h"

enum { CYCLES = 1, INSTRUCTIONS };

static void add(struct fixture *fixture, size_t id, const char *stack, size_t count,
                uint64_t weight)
{
    while (count--)
        series_add_weighted(&fixture->profile.series[id], fixture->sample_count++,
                            fixture_stack(fixture, stack), 1, 0, weight);
}

// The IPC is 0.25 in `chase` and 3 in `compute`. `setup` has few samples, and `rare` hardly any.
static void init(struct fixture *fixture)
{
    fixture_init(fixture, "");
    fixture->profile.series->period_ns = 0;
    *fixture->profile.series->name = '\0';
    struct counting counting = {.period = 1000, .precision = PRECISION_NO_SKID};
    profile_add_counted(&fixture->profile, "cycles:u", counting);
    profile_add_counted(&fixture->profile, "instructions", counting);
    static const struct {
        const char *stack;
        size_t cycles, instructions;
    } rows[] = {{"main;chase", 800, 200},
                {"main;compute", 100, 300},
                {"main;setup", 40, 20},
                {"main;rare", 20, 3}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        add(fixture, CYCLES, rows[i].stack, rows[i].cycles, 1000);
        add(fixture, INSTRUCTIONS, rows[i].stack, rows[i].instructions, 1000);
    }
}

static void add_clock(struct fixture *fixture)
{
    struct counting clock = {.precision = PRECISION_AT_EVENT, .is_time = true, .period = 5000};
    add(fixture, profile_add_counted(&fixture->profile, "cpu-clock", clock), "main", 200, 5000);
}

static void build_heavy(struct fixture *fixture, const char *options)
{
    assert_ok(fixture_query(fixture, options));
    assert_ok(fixture_view(fixture, "heavy", (struct view_request){0}));
}

static double real_at(const struct fixture *fixture, size_t row, const char *key)
{
    return *(const double *)table_cell(&fixture->table, row, key);
}

static bool is_rough(const struct fixture *fixture, size_t row)
{
    return *(const bool *)table_cell(&fixture->table, row, "ipc_rough");
}

TEST(each_event_is_a_metric_and_no_time_is_invented)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    assert_string_equal(fixture_folded(&fixture, "--focus=chase"), "chase 800000\n");
    assert_string_equal(fixture_folded(&fixture, "--focus=chase --metric=cycles"),
                        "chase 800000\n");
    assert_string_equal(fixture_folded(&fixture, "--focus=chase --metric=instructions"),
                        "chase 200000\n");
    assert_string_equal(fixture_folded(&fixture, "--focus=chase --metric=samples"), "chase 800\n");
    AUTO_FREE char *headline = headline_make(&fixture.index);
    assert_string_equal(headline, "app: about 960,000 cycles:u, about 523,000 "
                                  "instructions. 1,483 samples, none lost, all stacks complete.");
    assert_error(fixture_query(&fixture, "--metric=cpu-ns"), "--metric cycles:u");
}

TEST(a_ratio_is_as_sound_as_its_fewest_samples)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    build_heavy(&fixture, "");
    assert_true(real_at(&fixture, 0, "ipc") == 0.25 && !is_rough(&fixture, 0));
    assert_true(real_at(&fixture, 1, "ipc") == 3 && !is_rough(&fixture, 1));
    assert_true(real_at(&fixture, 2, "ipc") == 0.5 && is_rough(&fixture, 2));
    assert_true(isnan(real_at(&fixture, 3, "ipc")));
    assert_string_equal(fixture.table.notices->id, "rough-ratios");
}

TEST(one_heavy_sample_outweighs_many_light_ones)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    add(&fixture, INSTRUCTIONS, "main;chase", 1, 1000000);
    build_heavy(&fixture, "");
    assert_true(isnan(real_at(&fixture, 0, "ipc")));
}

TEST(ratios_follow_data_mining_and_take_formulas)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    fixture.profile.run.formulas = memory_copy_string("twice = 2 * ipc\nrate = cycles / seconds\n");
    build_heavy(&fixture, "--charge=compute --charge=setup --formula=self=twice+1");
    assert_string_equal(*(const char *const *)table_cell(&fixture.table, 1, "name"), "main");
    assert_true(fabs(real_at(&fixture, 1, "twice") - 2 * 320.0 / 140) < 1e-9);
    assert_true(real_at(&fixture, 0, "self_") == 1.5);
    assert_contains(fixture.table.notices->message, "rate = cycles / seconds");
    assert_ok(fixture_query(&fixture, "--formula=x=instructons"));
    assert_error(fixture_view(&fixture, "heavy", (struct view_request){0}), "instructions");
}

TEST(shared_counters_are_scaled_and_losses_are_said_for_each_event)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    struct counting *counting = &fixture.profile.series[INSTRUCTIONS].counting;
    counting->enabled_ns = 1000;
    counting->running_ns = 500;
    fixture.profile.run.lost = counting->lost = 523;
    fixture.profile.run.throttles = counting->throttles = 2;
    build_heavy(&fixture, "");
    assert_true(real_at(&fixture, 0, "ipc") == 0.5 && is_rough(&fixture, 0));
    fixture_expect_notices(&fixture, "lost throttled multiplexed", "(50.0%) of instructions");
}

TEST(samples_that_outweigh_their_counter_are_told_of)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    fixture.profile.series[CYCLES].counting.total = 800000;
    build_heavy(&fixture, "");
    fixture_expect_notices(&fixture, "unsampled-events", "account for 960,000 (120.0%)");
}

TEST(a_comparison_allows_for_heavy_samples_and_shared_counters)
{
    AUTO_DIFF struct diff_fixture diff = {.count = 2};
    init(&diff.sides[0]);
    init(&diff.sides[1]);
    add(&diff.sides[1], INSTRUCTIONS, "main;setup", 1, 100000);
    diff_fixture_compare(&diff, "--metric=instructions");
    assert_false(finding_is_sure(diff_fixture_row(&diff, "setup")->self.finding));
    assert_contains(diff_fixture_write(&diff, "overall", "text"), "~523,000 → ~623,000");
    diff_fixture_compare(&diff, "--metric=cycles");
    assert_int_equal(diff_fixture_gate(&diff, 30), GATE_PASSED);
    diff.sides[1].profile.series[CYCLES].counting.enabled_ns = 1000;
    diff.sides[1].profile.series[CYCLES].counting.running_ns = 500;
    assert_int_equal(diff_fixture_gate(&diff, 30), GATE_INCONCLUSIVE);
    assert_int_equal(diff.gate.flaw, GATE_UNSEEN);
}

TEST(cpu_time_is_the_sum_of_a_clock_or_unknown)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "threads", (struct view_request){0}));
    assert_int_equal(*(const uint64_t *)table_cell(&fixture.table, 0, "cpu_ns"), CELL_UNKNOWN);

    AUTO_FIXTURE struct fixture timed;
    init(&timed);
    add_clock(&timed);
    assert_ok(fixture_query(&timed, ""));
    assert_ok(fixture_view(&timed, "threads", (struct view_request){0}));
    assert_int_equal(*(const uint64_t *)table_cell(&timed.table, 0, "cpu_ns"), 200 * 5000);
}

TEST(times_beside_a_watchpoint_are_said_to_include_its_cost)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    add_clock(&fixture);
    struct counting watched = {COUNTING_EXACT, PRECISION_AFTER_EVENT, .period = 1};
    add(&fixture, profile_add_counted(&fixture.profile, "mem:total:w", watched), "main", 3, 1);
    build_heavy(&fixture, "--metric=cpu-clock");
    fixture_expect_notices(&fixture, "event-cost", "cost of sampling mem:total:w: ");
}

TEST(a_recorded_formula_without_events_is_told_of)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;solve 200\n");
    fixture.profile.run.formulas = memory_copy_string("x = page-faults * 2\n");
    build_heavy(&fixture, "");
    assert_int_equal(arrlenu(fixture.table.notices), 1);
    assert_contains(fixture.table.notices->message, "`x = page-faults * 2` has no column");
}

TEST(samples_that_the_processor_dropped_are_not_blamed_on_buffers)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    struct counting *counting = &fixture.profile.series[CYCLES].counting;
    fixture.profile.run.lost = counting->lost = counting->dropped = 2;
    build_heavy(&fixture, "");
    fixture_expect_notices(&fixture, "lost", "of cycles:u dropped by the processor");
}

TEST(the_file_keeps_them_and_survives_mutation)
{
    AUTO_FIXTURE struct fixture fixture;
    init(&fixture);
    add(&fixture, CYCLES, "main;solve", 1, UINT64_C(1) << 40);
    AUTO_CLOSE int descriptor = memfd_create("recording", MFD_CLOEXEC);
    struct store_writer *writer;
    assert_ok(store_writer_create(descriptor, "test.dogfish", &writer));
    assert_ok(store_write_profile(writer, &fixture.profile));
    assert_ok(store_write_names(writer, &fixture.profile.names));
    fixture.profile.series[INSTRUCTIONS].counting.lost = 7;
    store_touch_counting(writer, INSTRUCTIONS - 1);
    assert_ok(store_write_profile(writer, &fixture.profile));
    store_writer_destroy(writer);
    AUTO_BUFFER struct buffer file = read_back(descriptor);
    AUTO_PROFILE struct profile profile;
    assert_ok(load(buffer_bytes(&file), &profile));
    assert_int_equal(profile.series[CYCLES].weight, 960000 + (UINT64_C(1) << 40));
    assert_int_equal(profile.series[CYCLES].counting.precision, PRECISION_NO_SKID);
    assert_int_equal(profile.series[INSTRUCTIONS].counting.lost, 7);
    assert_int_equal(profile_event_count(&profile), 1484);
    assert_true(mutate_rows(file, 150) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_event_is_a_metric_and_no_time_is_invented),
        cmocka_unit_test(a_ratio_is_as_sound_as_its_fewest_samples),
        cmocka_unit_test(one_heavy_sample_outweighs_many_light_ones),
        cmocka_unit_test(ratios_follow_data_mining_and_take_formulas),
        cmocka_unit_test(shared_counters_are_scaled_and_losses_are_said_for_each_event),
        cmocka_unit_test(samples_that_outweigh_their_counter_are_told_of),
        cmocka_unit_test(a_comparison_allows_for_heavy_samples_and_shared_counters),
        cmocka_unit_test(cpu_time_is_the_sum_of_a_clock_or_unknown),
        cmocka_unit_test(times_beside_a_watchpoint_are_said_to_include_its_cost),
        cmocka_unit_test(a_recorded_formula_without_events_is_told_of),
        cmocka_unit_test(samples_that_the_processor_dropped_are_not_blamed_on_buffers),
        cmocka_unit_test(the_file_keeps_them_and_survives_mutation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
