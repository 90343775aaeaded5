// How events are sampled, on machines that are made up.
#include <errno.h>

#include "capture/sampled_event.h"
#include "unit.h"

// The highest precise_ip of each kind of core, by its type.
static unsigned most_precise[2];
static bool is_privileged;

static int try_open(const struct event_part *part)
{
    if (!is_privileged && !part->attributes.exclude_kernel)
        return EACCES;
    return part->attributes.precise_ip > most_precise[part->attributes.type % 2] ? EOPNOTSUPP : 0;
}

static struct named_event *make_event(enum event_source source, size_t part_count, unsigned asked)
{
    struct named_event event = {memory_copy_string("event"), memory_copy_string("event"),
                                .unit = memory_copy_string(""), .source = source};
    for (uint32_t i = 0; i < part_count; i++)
        arrput(event.parts,
               ((struct event_part){{.type = i, .precise_ip = asked},
                                    source == SOURCE_HARDWARE ? SCOPE_CORE : SCOPE_TASK,
                                    memory_copy_string("cpu")}));
    struct named_event *events = NULL;
    arrput(events, event);
    return events;
}

#define AUTO_NAMED CLEANUP(named_events_free) struct named_event *
#define AUTO_SAMPLED CLEANUP(sampled_events_free) struct sampled_event *

static const struct sampling_machine machine = {try_open, false, 4000};
static const struct sampling_rate usual = {.frequency_hz = 1000};

TEST(precision_steps_down_to_what_each_core_has)
{
    static const struct {
        unsigned first, second, asked;
        bool has_ibs;
        enum counting_precision expected;
    } cases[] = {
        {3, 3, 0, false, PRECISION_NO_SKID},       {3, 2, 0, false, PRECISION_NO_SKID_ASKED},
        {0, 3, 0, false, PRECISION_ANY_SKID},      {3, 3, 1, false, PRECISION_CONSTANT_SKID},
        {1, 1, 3, false, PRECISION_CONSTANT_SKID}, {2, 2, 0, true, PRECISION_IBS},
        {0, 0, 0, true, PRECISION_ANY_SKID},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        is_privileged = i % 2;
        unsigned asked = cases[i / 2].asked;
        most_precise[0] = cases[i / 2].first;
        most_precise[1] = cases[i / 2].second;
        AUTO_NAMED named = make_event(SOURCE_HARDWARE, 2, asked);
        AUTO_SAMPLED events = NULL;
        assert_ok(sampled_events_plan(
            named, usual, (struct sampling_machine){try_open, cases[i / 2].has_ibs, 4000},
            &events));
        assert_int_equal(events->counting.precision, cases[i / 2].expected);
        assert_int_equal(events->counting.is_user_only, !is_privileged);
        for (size_t part = 0; part < 2; part++)
            assert_int_equal(events->parts[part].attributes.precise_ip,
                             MINIMUM(most_precise[part], asked ? asked : 3));
    }
}

TEST(the_rate_becomes_the_kernel_s_attributes)
{
    static const struct {
        enum event_source source;
        struct sampling_rate rate;
        uint64_t number; // sample_period, or sample_freq
        bool is_frequency, asks_period, is_exact;
    } cases[] = {
        {SOURCE_HARDWARE, {0, 1000}, 1000, true, true},
        {SOURCE_HARDWARE, {0, 9000, true}, 4000, true, true},
        {SOURCE_HARDWARE, {1, 1000}, 1, false, true, false},
        {SOURCE_HARDWARE, {5000, 1000}, 5000, false, true},
        {SOURCE_SOFTWARE, {1, 1000}, 1, false, true, true},
        {SOURCE_SOFTWARE, {50, 1000}, 50},
        {SOURCE_TRACEPOINT, {0, 1000}, 1, false, true, true},
        {SOURCE_TRACEPOINT, {0, 99, true}, 99, true, true},
    };
    is_privileged = true;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_NAMED named = make_event(cases[i].source, 1, 0);
        AUTO_SAMPLED events = NULL;
        assert_ok(sampled_events_plan(named, cases[i].rate, machine, &events));
        const struct perf_event_attr *attributes = &events->parts->attributes;
        assert_int_equal(attributes->sample_period, cases[i].number);
        assert_int_equal(attributes->freq, cases[i].is_frequency);
        assert_int_equal(attributes->sample_type == PERF_SAMPLE_PERIOD, cases[i].asks_period);
        assert_int_equal(events->counting.basis == COUNTING_EXACT, cases[i].is_exact);
    }
}

static void expect_refusal(const struct named_event *named, const char *part)
{
    AUTO_SAMPLED events = NULL;
    assert_error(sampled_events_plan(named, usual, machine, &events), part);
}

TEST(what_cannot_be_sampled_is_refused)
{
    is_privileged = false;
    AUTO_NAMED absent = make_event(SOURCE_HARDWARE, 0, 0);
    absent->absence = memory_copy_string("there are no counters");
    expect_refusal(absent, "there are no counters");
    expect_refusal(absent, "--simulate");
    AUTO_NAMED uncore = make_event(SOURCE_SYSFS, 1, 0);
    uncore->parts->scope = SCOPE_PACKAGE;
    expect_refusal(uncore, "dogfish stat -a");
    AUTO_NAMED switches = make_event(SOURCE_SOFTWARE, 1, 0);
    switches->is_only_in_kernel = true;
    expect_refusal(switches, "cannot sample event");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(precision_steps_down_to_what_each_core_has),
        cmocka_unit_test(the_rate_becomes_the_kernel_s_attributes),
        cmocka_unit_test(what_cannot_be_sampled_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
