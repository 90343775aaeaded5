// Counting on a made-up PMU: this file stands in for the system call, and answers reads with what a
// processor would have counted. tests/e2e/test_stat.py counts real events.
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/events/count_site.h"
#include "capture/machine.h"
#include "unit.h"

enum { SECOND = 1000000000, BIG = 4, LITTLE = 10 };

static struct {
    bool groups_never_run;
    bool little_lacks_the_event;
    struct counter_reading reading, little_reading;
    uint64_t first_cpu_ns, other_cpu_ns;
    size_t members_opened; // on the target
} pmu;

static uint32_t *cpus;

static int answer_with(struct counter_reading reading)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    assert_true(file_write_fully(ends[1], &reading, sizeof reading));
    close(ends[1]);
    return ends[0];
}

long syscall(long number, ...)
{
    assert_int_equal(number, SYS_perf_event_open);
    va_list arguments;
    va_start(arguments, number);
    const struct perf_event_attr *attributes = va_arg(arguments, const struct perf_event_attr *);
    int pid = va_arg(arguments, int), cpu = va_arg(arguments, int), leader = va_arg(arguments, int);
    va_end(arguments);

    bool is_little = attributes->config >> 32 == LITTLE;
    if (is_little && pmu.little_lacks_the_event) {
        errno = ENOENT;
        return -1;
    }
    pmu.members_opened += pid > 0 && leader >= 0;
    if (attributes->type == PERF_TYPE_SOFTWARE) {
        uint64_t time_ns = cpu == (int)cpus[0]   ? pmu.first_cpu_ns
                           : cpu == (int)cpus[1] ? pmu.other_cpu_ns
                                                 : 0;
        return answer_with((struct counter_reading){0, SECOND, time_ns});
    }
    if (pid == 0)
        return answer_with((struct counter_reading){1, 1000, pmu.groups_never_run ? 0 : 1000});
    return answer_with(is_little ? pmu.little_reading : pmu.reading);
}

static struct named_event *events;
static struct meter *meter;
static struct target target = {RUN_ATTACHED};

static int set_up(UNUSED void **state)
{
    memset(&pmu, 0, sizeof pmu);
    cpus = machine_cpus();
    arrput(cpus, UINT16_MAX); // so that there is a second
    arrput(target.pids, (uint32_t)getpid());
    return 0;
}

static int tear_down(UNUSED void **state)
{
    meter_close(meter);
    meter = NULL;
    named_events_free(&events);
    arrfree(cpus);
    arrfree(target.pids);
    return 0;
}

static void add_event(uint64_t id, bool is_hybrid)
{
    struct named_event event = {.scale = 1};
    for (int kind = 0; kind <= is_hybrid; kind++) {
        uint64_t type = !is_hybrid ? 0 : kind ? LITTLE : BIG;
        struct event_part part = {
            {.config = type << 32 | id}, SCOPE_CORE, memory_format("cpu%d", kind)};
        if (is_hybrid)
            arrput(part.cpus, cpus[kind]);
        arrput(event.parts, part);
    }
    arrput(events, event);
}

static const struct meter_lane *count(enum meter_split split)
{
    assert_ok(meter_open(&(struct meter_request){&target, events, split}, &meter));
    return meter_read(meter);
}

static void need_two_cpus(void)
{
    if (arrlenu(cpus) < 3)
        skip(); // a kind of core takes a CPU
}

TEST(a_count_that_took_turns_is_scaled)
{
    add_event(PERF_COUNT_HW_CPU_CYCLES, false);
    pmu.reading = (struct counter_reading){3100000000000, 400ULL * SECOND, 100ULL * SECOND};
    struct count cycles = count(METER_TOGETHER)->counts[0];
    assert_int_equal(cycles.value, 12400000000000);
    assert_true(count_is_scaled(cycles));
}

TEST(a_count_that_never_had_a_turn_is_unknown)
{
    add_event(PERF_COUNT_HW_CPU_CYCLES, false);
    pmu.reading = (struct counter_reading){0, SECOND, 0};
    assert_true(count(METER_TOGETHER)->counts[0].is_unknown);
}

TEST(related_events_are_grouped)
{
    add_event(PERF_COUNT_HW_CPU_CYCLES, false);
    add_event(PERF_COUNT_HW_BRANCH_MISSES, false);
    add_event(PERF_COUNT_HW_INSTRUCTIONS, false);
    count(METER_TOGETHER);
    assert_int_equal(pmu.members_opened, 1);
    assert_int_equal(meter_status(meter, 0)->group, 1);
    assert_int_equal(meter_status(meter, 1)->group, 0);
    assert_int_equal(meter_status(meter, 2)->group, 1);
}

TEST(a_group_that_never_runs_is_dissolved)
{
    add_event(PERF_COUNT_HW_CPU_CYCLES, false);
    add_event(PERF_COUNT_HW_INSTRUCTIONS, false);
    pmu.groups_never_run = true;
    pmu.reading = (struct counter_reading){50, SECOND, SECOND / 2};
    assert_int_equal(count(METER_TOGETHER)->counts[1].value, 100);
    assert_int_equal(pmu.members_opened, 0);
    assert_int_equal(meter_status(meter, 1)->group, 0);
}

TEST(time_on_the_other_kind_of_core_is_no_missed_turn)
{
    need_two_cpus();
    add_event(PERF_COUNT_HW_INSTRUCTIONS, true);
    pmu.first_cpu_ns = SECOND / 4 * 3ULL;
    pmu.other_cpu_ns = SECOND / 4;
    pmu.reading = (struct counter_reading){9000, SECOND, pmu.first_cpu_ns};
    pmu.little_reading = (struct counter_reading){1000, SECOND, pmu.other_cpu_ns};
    struct count instructions = count(METER_TOGETHER)->counts[0];
    assert_int_equal(instructions.value, 10000);
    assert_false(count_is_scaled(instructions));
}

TEST(each_kind_of_core_is_scaled_by_itself)
{
    need_two_cpus();
    add_event(PERF_COUNT_HW_INSTRUCTIONS, true);
    pmu.first_cpu_ns = pmu.other_cpu_ns = SECOND / 2;
    pmu.reading = (struct counter_reading){9000, SECOND, SECOND / 2};
    pmu.little_reading = (struct counter_reading){1000, SECOND, SECOND / 4};
    struct count instructions = count(METER_TOGETHER)->counts[0];
    assert_int_equal(instructions.value, 11000);
    assert_int_equal(instructions.counted_ns, SECOND / 4 * 3ULL);
}

TEST(an_event_that_one_kind_of_core_lacks_is_marked)
{
    need_two_cpus();
    add_event(PERF_COUNT_HW_INSTRUCTIONS, true);
    pmu.little_lacks_the_event = true;
    pmu.first_cpu_ns = pmu.other_cpu_ns = SECOND / 2;
    pmu.reading = (struct counter_reading){9000, SECOND, SECOND / 2};
    assert_true(count_is_scaled(count(METER_TOGETHER)->counts[0]));
}

TEST(time_on_another_cpu_is_no_missed_turn)
{
    add_event(PERF_COUNT_HW_CPU_CYCLES, false);
    pmu.first_cpu_ns = SECOND / 2;
    pmu.reading = (struct counter_reading){700, SECOND, SECOND / 2};
    const struct meter_lane *lanes = count(METER_PER_CPU);
    assert_int_equal(lanes[1].id, cpus[0]);
    assert_int_equal(lanes[1].counts[0].value, 700);
    assert_false(count_is_scaled(lanes[1].counts[0]));
}

#define WITH_PMU(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PMU(a_count_that_took_turns_is_scaled),
        WITH_PMU(a_count_that_never_had_a_turn_is_unknown),
        WITH_PMU(related_events_are_grouped),
        WITH_PMU(a_group_that_never_runs_is_dissolved),
        WITH_PMU(time_on_the_other_kind_of_core_is_no_missed_turn),
        WITH_PMU(each_kind_of_core_is_scaled_by_itself),
        WITH_PMU(an_event_that_one_kind_of_core_lacks_is_marked),
        WITH_PMU(time_on_another_cpu_is_no_missed_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
