// Verdicts and their presentation, from made-up totals.
#include <math.h>

#include "base/clock.h"
#include "query/verdict.h"
#include "unit.h"
#include "views/totals.h"

#define NONE (-1)

// Of a run that was busy for four seconds.
static struct totals make(double cycles, double instructions, double cache_misses,
                          double branch_misses)
{
    struct totals totals = {.run = {.title = memory_copy_string("solver"), .cpu_count = 8},
                            .has_cpu_time = true,
                            .has_kernel_time = true,
                            .wall_ns = 4 * NS_PER_SECOND,
                            .cpu_ns = 4 * NS_PER_SECOND};
    const char *const names[] = {"cycles", "instructions", "cache-misses", "branch-misses"};
    const double values[] = {cycles, instructions, cache_misses, branch_misses};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (values[i] < 0)
            totals_add_unknown(&totals, names[i], "no counter");
        else
            totals_add(&totals, names[i], (uint64_t)values[i]);
    return totals;
}

static struct totals make_example(void)
{
    return make(12.4e9, 3.1e9, 190e6, 410e3);
}

static enum verdict_kind judge(const struct totals *totals)
{
    CLEANUP(verdict_deinit) struct verdict verdict = verdict_make(totals);
    assert_true(*verdict.evidence && *verdict.advice);
    return verdict.kind;
}

static char *show(const struct totals *totals, bool as_json)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    CLEANUP(notices_free) struct notice *notices = totals_notices(totals);
    if (as_json)
        totals_write_json(totals, notices, out);
    else
        totals_write_text(totals, notices, (struct terminal){0}, out);
    fclose(out);
    return text;
}

TEST(a_miss_every_sixteen_instructions_is_memory_bound)
{
    CLEANUP(totals_deinit) struct totals totals = make_example();
    AUTO_FREE char *text = show(&totals, false);
    assert_ptr_equal(strstr(text, "IPC 0.25 "), text);
    assert_contains(text, "Verdict: memory-bound.");
    assert_contains(text, "one cache miss per 16 instructions");
    assert_contains(text, "Work on locality and size, and leave the arithmetic alone.");
    AUTO_FREE char *json = show(&totals, true);
    assert_contains(json, "\"ipc\":0.25,\"verdict\":\"memory-bound\"");
}

TEST(counts_decide_the_verdict)
{
    static const struct {
        double cycles, instructions, cache_misses, branch_misses;
        enum verdict_kind kind;
    } cases[] = {
        {12e9, 8e9, 1e5, 400e6, VERDICT_BRANCHES}, // a coin toss in each turn of a loop
        {12e9, 8e9, 80e6, 400e6, VERDICT_BRANCHES},
        {12e9, 4e9, 200e6, 210e6, VERDICT_MEMORY},
        {12e9, 36e9, 1e6, 1e6, VERDICT_COMPUTE},
        {12e9, 36e9, 300e6, 1e6, VERDICT_COMPUTE}, // a stream that the prefetcher keeps up with
        {12e9, 3e9, 0, 1e3, VERDICT_COMPUTE},      // divisions
        {12e9, 36e9, NONE, NONE, VERDICT_COMPUTE},
        {12e9, 3e9, NONE, 1e3, VERDICT_UNKNOWN},
        {NONE, 3e9, 190e6, 410e3, VERDICT_MEMORY},
        {NONE, 3e9, 1e5, 100e6, VERDICT_BRANCHES},
        {NONE, 3e9, 1e5, 1e5, VERDICT_COMPUTE},
        {NONE, NONE, NONE, NONE, VERDICT_UNKNOWN},
        {0, 0, 0, 0, VERDICT_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CLEANUP(totals_deinit)
        struct totals totals = make(cases[i].cycles, cases[i].instructions, cases[i].cache_misses,
                                    cases[i].branch_misses);
        if (judge(&totals) != cases[i].kind)
            fail_msg("case %zu is %s", i, verdict_name(judge(&totals)));
    }
}

TEST(time_outweighs_counts)
{
    CLEANUP(totals_deinit) struct totals totals = make_example();
    totals.kernel_ns = 3 * NS_PER_SECOND;
    assert_int_equal(judge(&totals), VERDICT_KERNEL);
    totals.wall_ns = 40 * NS_PER_SECOND;
    assert_int_equal(judge(&totals), VERDICT_WAITING);
}

TEST(few_ticks_give_a_rough_share_or_none)
{
    CLEANUP(totals_deinit) struct totals totals = make_example();
    totals.wall_ns = totals.cpu_ns = totals.kernel_ns = 23 * NS_PER_MS;
    assert_int_equal(judge(&totals), VERDICT_MEMORY);
    AUTO_FREE char *brief = show(&totals, false);
    assert_null(strstr(brief, "kernel"));
    totals.wall_ns = totals.cpu_ns = 400 * NS_PER_MS;
    totals.kernel_ns = 300 * NS_PER_MS;
    AUTO_FREE char *text = show(&totals, false), *json = show(&totals, true);
    assert_contains(text, "The kernel took roughly 75%");
    assert_contains(json, "\"kernel_rough\":true");
}

TEST(a_crowded_machine_does_not_make_a_program_a_waiting_one)
{
    CLEANUP(totals_deinit) struct totals totals = make_example();
    totals.wall_ns = 12 * NS_PER_SECOND;
    totals.queued_ns = 8 * NS_PER_SECOND;
    assert_int_equal(judge(&totals), VERDICT_MEMORY);
    AUTO_FREE char *text = show(&totals, false);
    assert_contains(text, "ready but had no CPU");
}

TEST(counts_of_different_code_are_not_divided)
{
    CLEANUP(totals_deinit) struct totals totals = make(12e9, NONE, NONE, NONE);
    totals_add(&totals, "instructions:u", 1000);
    CLEANUP(verdict_deinit) struct verdict verdict = verdict_make(&totals);
    assert_true(isnan(verdict.ipc));
}

TEST(scaled_counts_are_marked)
{
    CLEANUP(totals_deinit) struct totals totals = make_example();
    totals.rows[0].count = count_scale(3100000000, 4000, 1000);
    AUTO_FREE char *text = show(&totals, false), *json = show(&totals, true);
    assert_contains(text, "IPC 0.25 (instructions per cycle, from scaled counts)");
    assert_contains(text, "scaled from 25.0% of the time");
    assert_contains(json, "\"scaled\":true,\"counted_share\":0.25");
}

TEST(what_was_not_counted_has_a_reason_and_no_number)
{
    CLEANUP(totals_deinit) struct totals totals = make(NONE, NONE, NONE, NONE);
    AUTO_FREE char *text = show(&totals, false), *json = show(&totals, true);
    assert_contains(text, "cannot be told without hardware counters");
    assert_contains(text, "not available  cycles, instructions, cache-misses, branch-misses: no");
    assert_contains(json, "\"ipc\":null");
    assert_contains(json, "\"name\":\"cycles\",\"value\":null");
}

TEST(a_pmus_unit_is_applied_and_names_stay_text)
{
    CLEANUP(totals_deinit) struct totals totals = make_example();
    struct total *row = totals_add(&totals, "read\x1b[2J", 1 << 20);
    row->scale = 1.0 / (1 << 14);
    row->unit = memory_copy_string("MiB");
    AUTO_FREE char *text = show(&totals, false), *json = show(&totals, true);
    assert_contains(text, "64.00 MiB  read\\x1b[2J");
    assert_contains(json, "\"value\":64,\"unit\":\"MiB\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_miss_every_sixteen_instructions_is_memory_bound),
        cmocka_unit_test(counts_decide_the_verdict),
        cmocka_unit_test(time_outweighs_counts),
        cmocka_unit_test(few_ticks_give_a_rough_share_or_none),
        cmocka_unit_test(a_crowded_machine_does_not_make_a_program_a_waiting_one),
        cmocka_unit_test(counts_of_different_code_are_not_divided),
        cmocka_unit_test(scaled_counts_are_marked),
        cmocka_unit_test(what_was_not_counted_has_a_reason_and_no_number),
        cmocka_unit_test(a_pmus_unit_is_applied_and_names_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
