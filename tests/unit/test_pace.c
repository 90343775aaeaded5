// The pace of the ptrace engine, on a made-up thread that never sleeps.
#include "base/clock.h"
#include "capture/ptrace/pace.h"
#include "unit.h"

struct simulation {
    struct pace pace;
    struct credit credit;
    uint64_t now_ns;
    uint64_t stops;
};

static struct simulation begin(void)
{
    struct simulation simulation = {0};
    pace_init(&simulation.pace, 1000, 2);
    simulation.pace.random = 1;
    pace_start(&simulation.pace, 0);
    return simulation;
}

// Returns the samples of a tick that comes at `now_ns`.
static uint64_t tick(struct simulation *simulation, uint64_t now_ns)
{
    struct pace *pace = &simulation->pace;
    pace_charge(pace, &simulation->credit, now_ns - simulation->now_ns);
    simulation->now_ns = now_ns;
    simulation->stops++;
    pace_tick(pace, now_ns);
    uint64_t count = pace_claim(pace, &simulation->credit, (double)pace->missed);
    return count + pace_weigh(pace, &simulation->credit);
}

// Returns the samples.
static uint64_t run(struct simulation *simulation, uint64_t duration_ms, uint64_t stall_ns)
{
    uint64_t samples = 0, end_ns = simulation->now_ns + duration_ms * NS_PER_MS;
    simulation->stops = 0;
    while (simulation->pace.due_ns < end_ns) {
        samples += tick(simulation, simulation->pace.due_ns);
        pace_add_stall(&simulation->pace, stall_ns);
    }
    return samples;
}

TEST(a_call_that_holds_up_ticks_gets_its_share)
{
    const uint64_t calls_us[] = {200, 700, 5000, 40000};
    for (size_t i = 0; i < COUNT_OF(calls_us); i++) {
        struct simulation simulation = begin();
        uint64_t call_ns = 1000 * calls_us[i], in_calls = 0, all = 0;
        while (simulation.now_ns < 20 * NS_PER_SECOND) {
            uint64_t due_ns = simulation.pace.due_ns, phase_ns = due_ns % (4 * call_ns);
            bool is_in_call = phase_ns < call_ns;
            uint64_t count = tick(&simulation, due_ns + (is_in_call ? call_ns - phase_ns : 0));
            in_calls += is_in_call ? count : 0;
            all += count;
        }
        assert_in_range(all, 19900, 20100);
        assert_in_range(in_calls, 4700, 5300);
    }
}

TEST(dear_stops_lower_the_rate_only_while_they_last)
{
    struct simulation simulation = begin();
    assert_in_range(run(&simulation, 1000, 400000), 950, 1050);
    assert_in_range(simulation.stops, 55, 105);
    assert_in_range(run(&simulation, 300, 10000), 270, 330);
    assert_in_range(simulation.stops, 200, 320);
}

TEST(a_deep_stack_is_copied_as_its_cost_allows)
{
    struct simulation simulation = begin();
    struct ration ration = {0};
    unsigned copies = 0;
    for (uint64_t ms = 0; ms < 1000; ms++) {
        if (!pace_allows_copy(&ration, ms * NS_PER_MS, ms + 1))
            continue;
        pace_add_copy(&simulation.pace, &ration, ms * NS_PER_MS, 2 * NS_PER_MS);
        copies++;
    }
    assert_in_range(copies, 12, 20);
}

TEST(a_stack_that_settles_at_a_new_depth_is_copied_early)
{
    struct simulation simulation = begin();
    struct ration ration = {0};
    assert_true(pace_allows_copy(&ration, 0, 9000));
    pace_add_copy(&simulation.pace, &ration, 0, 2 * NS_PER_MS);
    assert_false(pace_allows_copy(&ration, NS_PER_MS, 8000));
    assert_true(pace_allows_copy(&ration, 2 * NS_PER_MS, 8000));
    assert_false(pace_allows_copy(&ration, 3 * NS_PER_MS, 8000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_holds_up_ticks_gets_its_share),
        cmocka_unit_test(dear_stops_lower_the_rate_only_while_they_last),
        cmocka_unit_test(a_deep_stack_is_copied_as_its_cost_allows),
        cmocka_unit_test(a_stack_that_settles_at_a_new_depth_is_copied_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
