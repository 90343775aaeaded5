// The rules about a whole recording, on recordings written as text.
#include "advice/rule.h"
#include "base/clock.h"
#include "heap_fixture.h"
#include "model/syscalls.h"

#define THREAD "libc.so.6!start_thread;"
#define KERNEL "[kernel]!entry;"

// A thread in one stack, over a stretch of time.
struct stint {
    thread_id thread;
    unsigned from_ms;
    unsigned to_ms;
    const char *stack;
};

static void init_stints(struct fixture *fixture, const struct stint *stints)
{
    enum { LONGEST_MS = 2000 };
    fixture_init(fixture, "");
    struct profile *profile = &fixture->profile;
    for (uint64_t ms = 0; ms < LONGEST_MS; ms++)
        for (const struct stint *stint = stints; stint->stack; stint++) {
            if (ms < stint->from_ms || ms >= stint->to_ms)
                continue;
            series_add(profile->series, ms * NS_PER_MS, fixture_stack(fixture, stint->stack),
                       stint->thread, 0);
            profile->run.elapsed_ns = profile->run.recorded_ns = (ms + 1) * NS_PER_MS;
            profile->run.cpu_ns += NS_PER_MS;
        }
}

#define INIT_STINTS(fixture, ...) init_stints(fixture, (const struct stint[]){__VA_ARGS__, {0}})

// A line for each piece: its rule, its function and line, and its saving in percent. Then its
// texts.
static const char *advise(struct fixture *fixture, const char *options, const char *expected)
{
    assert_ok(fixture_query(fixture, options));
    CLEANUP(advice_free) struct advice *list = advice_make(&fixture->analysis);
    AUTO_BUFFER struct buffer heads = {0};
    struct buffer texts = {0};
    array_each (advice, list) {
        const struct location *at = &fixture->profile.names.locations[advice->place.location];
        buffer_format(&heads, "%s %s:%u %.0f\n", advice->rule->id,
                      advice->place.location ? fixture->index.function_names[at->function] : "",
                      at->line, 100 * advice->saving);
        buffer_format(&texts, "%s %s %s %s\n", advice->finding,
                      advice->evidence ? advice->evidence : "", advice->fix,
                      advice->command ? advice->command : "");
        assert_true(advice->saving >= 0 && advice->saving <= 1);
        assert_true(!advice->is_likely || strstr(advice->finding, "likely"));
    }
    memory_replace_string(&fixture->text, buffer_take_text(&texts));
    if (expected)
        assert_string_equal(buffer_text(&heads), expected);
    return fixture->text;
}

static const char *advise_on(struct fixture *fixture, const char *stacks, const char *expected)
{
    fixture_deinit(fixture);
    fixture_init(fixture, stacks);
    fixture->profile.run.usable_cpus = 1;
    return advise(fixture, "", expected);
}

static void add_calls(struct fixture *fixture, const char *function, uint64_t count)
{
    struct profile *profile = &fixture->profile;
    stack_id stack = fixture_stack(fixture, function);
    arrput(profile->call_entries,
           ((struct call_entry){profile->nodes[profile->stacks[stack]].frame}));
    arrput(profile->call_counts,
           ((struct call_count){(uint32_t)arrlenu(profile->call_entries) - 1, .count = count}));
}

TEST(a_serial_run_is_told_only_if_long_and_with_cores_to_spare)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main:2;solve:7 1000");
    struct run *run = &fixture.profile.run;
    assert_contains(advise(&fixture, "", "idle-cores solve:7 75\n"), "one of 4 cores");
    advise(&fixture, "--to=0.1", "");
    run->usable_cpus = 2;
    advise(&fixture, "", "idle-cores solve:7 50\n");
    run->queued_ns = run->cpu_ns;
    advise(&fixture, "", "");
    run->queued_ns = 0;
    run->usable_cpus = 1;
    advise(&fixture, "", "");
}

TEST(a_serial_run_with_nothing_to_name_gets_no_advice)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;parse 350\nmain;check 350\nmain;emit 300");
    advise(&fixture, "", "");
}

TEST(call_counts_tell_inside_from_higher_up)
{
    for (int is_brief = 0; is_brief < 2; is_brief++) {
        AUTO_FIXTURE struct fixture fixture;
        fixture_init(&fixture, "main:2;sweep:5;cell:9 1000");
        add_calls(&fixture, "sweep", 10);
        add_calls(&fixture, "cell", is_brief ? 1000000 : 100);
        assert_contains(
            advise(&fixture, "", is_brief ? "idle-cores sweep:5 75\n" : "idle-cores cell:9 75\n"),
            is_brief ? "higher up. sweep has 10 calls of 100 ms each" : "parallelise inside it");
    }
}

TEST(a_thread_that_spins_is_no_company)
{
    AUTO_FIXTURE struct fixture fixture;
    INIT_STINTS(&fixture, {1, 0, 1000, "main;load:4"}, {2, 0, 1000, THREAD "libgomp.so.1!wait"});
    advise(&fixture, "", "idle-cores load:4 75\n");
}

TEST(uneven_threads_are_told_by_what_even_shares_would_save)
{
    AUTO_FIXTURE struct fixture fixture;
    INIT_STINTS(&fixture, {1, 0, 1000, "main;work:3"}, {2, 0, 200, THREAD "work:3"});
    assert_contains(advise(&fixture, "", "imbalance work:3 40\n"), "only 200 ms");
}

TEST(threads_with_other_tasks_or_at_other_times_are_no_team)
{
    AUTO_FIXTURE struct fixture roles;
    INIT_STINTS(&roles, {1, 0, 150, THREAD "work"}, {2, 0, 30, THREAD "log"});
    advise(&roles, "", "");
    AUTO_FIXTURE struct fixture turns;
    INIT_STINTS(&turns, {1, 0, 150, THREAD "work"}, {2, 150, 180, THREAD "work"});
    advise(&turns, "", "");
}

TEST(an_openmp_region_is_judged_without_its_spinning)
{
    AUTO_FIXTURE struct fixture fixture;
    INIT_STINTS(&fixture, {1, 0, 250, "main:8;libgomp.so.1!GOMP_parallel;region"},
                {1, 250, 1000, "main:8;libgomp.so.1!GOMP_parallel;libgomp.so.1!wait"},
                {2, 0, 1000, THREAD "libgomp.so.1!start;region"});
    assert_contains(advise(&fixture, "", "imbalance main:8 38\n"), "schedule(dynamic)");
}

TEST(spinning_at_barriers_is_told_where_sums_are_even)
{
    AUTO_FIXTURE struct fixture fixture;
    INIT_STINTS(&fixture, {1, 0, 50, "main;libgomp.so.1!GOMP_parallel;region"},
                {1, 50, 100, "main;libgomp.so.1!GOMP_parallel;region:9;libgomp.so.1!GOMP_barrier"},
                {2, 0, 50, THREAD "libgomp.so.1!start;region:9;libgomp.so.1!GOMP_barrier"},
                {2, 50, 100, THREAD "libgomp.so.1!start;region"});
    assert_contains(advise(&fixture, "", "imbalance region:9 50\n"), "nowait");
    fixture.profile.run.queued_ns = 100 * NS_PER_MS;
    assert_contains(advise(&fixture, "", "imbalance region:9 50\n"), "OMP_WAIT_POLICY");
}

TEST(churn_is_charged_past_wrappers_and_needs_frees)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    assert_contains(advise_on(&fixture,
                              "main;step:4;xmalloc;libc.so.6!malloc 20\n"
                              "main;step:9;libc.so.6!free 10\nmain;step 70",
                              "allocation-churn step:4 30\n"),
                    "Hoist");
    assert_contains(
        advise_on(&fixture,
                  "main;build:4;libc.so.6!malloc 20\nmain;drop;libc.so.6!free 10\nmain 70",
                  "allocation-churn build:4 30\n"),
        "arena");
    advise_on(&fixture, "main;build:4;libc.so.6!malloc 30\nmain 70", "");
}

TEST(faults_count_as_churn_only_if_memory_is_unmapped_again_and_again)
{
    static const char unmap[] =
        "main;step:9;libc.so.6!free;libc.so.6!munmap;" KERNEL "[kernel]!zap";
    static const char fault[] = "main;step;fill:3;[kernel]!asm_exc_page_fault";
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    AUTO_BUFFER struct buffer rounds = {0};
    for (int i = 0; i < 10; i++)
        buffer_format(&rounds, "%s 6\nmain 2\n%s 2\n", fault, unmap);
    assert_contains(advise_on(&fixture, buffer_text(&rounds), "allocation-churn step:9 80\n"),
                    "zero-fills");
    AUTO_FREE char *once = memory_format("%s 60\nmain 20\n%s 20", fault, unmap);
    assert_contains(advise_on(&fixture, once, "kernel-time fill:3 80\n"), "page faults in fill");
}

TEST(a_malloc_trace_tells_reusable_blocks_from_kept_ones)
{
    AUTO_BUFFER struct buffer events = {0};
    for (int i = 0; i < 100; i++)
        buffer_format(&events,
                      "%d malloc 64 stack=main;step:4\n%d malloc 64 stack=main;keep:7\n"
                      "%d free %d stack=main;step:5\n",
                      30 * i + 1, 30 * i + 2, 30 * i + 11, 2 * i);
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(&fixture, buffer_text(&events));
    const char *text = advise(&fixture, "", "allocation-churn step:4 0\n");
    assert_contains(text, "100 blocks of 64 B on average, which are freed after a mean of 10 ns");
    assert_contains(text, "Hoist");
    fixture.profile.heaps->sample_bytes = 65536;
    assert_contains(advise(&fixture, "", "allocation-churn step:4 0\n"),
                    "only a trace without --sample-bytes");
}

TEST(samples_tell_small_calls_from_ones_that_move_data)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    assert_contains(advise_on(&fixture,
                              "main;log:3;libc.so.6!fflush;libc.so.6!write 20\nmain 20\n"
                              "main;log:3;libc.so.6!fflush;libc.so.6!write;[kernel]!entry 60",
                              "small-io log:3 80\n"),
                    "Flush once");
    advise_on(&fixture,
              "main:3;libc.so.6!read 10\nmain:3;libc.so.6!read;" KERNEL "[kernel]!copy_to_iter 90",
              "kernel-time main:3 100\n");
    advise_on(&fixture,
              "ask:3;libc.so.6!write 20\nask:4;libc.so.6!read 10\nmain 65\n"
              "ask:4;libc.so.6!read;" KERNEL "[kernel]!schedule 5",
              "");
}

TEST(a_read_that_asks_for_much_is_not_small)
{
    enum { CALLS = 300, READ = 0 };
    for (uint64_t asked = 16; asked <= 65536; asked *= 4096) {
        AUTO_FIXTURE struct fixture fixture;
        trace_init(&fixture, "");
        fixture_add(&fixture, "main:3;libc.so.6!read 50\nmain 50");
        AUTO_BUFFER struct buffer kept = {0};
        syscall_keep_arguments(READ, (const uint64_t[]){3, 0, asked}, NULL, &kept);
        struct span_row call = {.value = 16,
                                .stack = fixture_stack(&fixture, "main:3;libc.so.6!read"),
                                .thread = 1,
                                .detail =
                                    intern_bytes(&fixture.profile.details, kept.data, kept.size),
                                .kind = READ};
        for (; call.time_ns < CALLS; call.time_ns++)
            series_add_span(&fixture.profile.series[SERIES_SYSCALLS], &call);
        const char *text = advise(&fixture, "", asked == 16 ? "small-io main:3 50\n" : "");
        assert_int_equal(strstr(text, "300 reads of 16 bytes") != NULL, asked == 16);
    }
}

TEST(a_lock_is_contended_only_if_threads_sleep_on_it)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    assert_contains(
        advise_on(&fixture,
                  "roll:3;libc.so.6!rand;libc.so.6!__lll_lock_wait_private 20 thread=1\n"
                  "roll:3;libc.so.6!rand;libc.so.6!__lll_lock_wait_private 20 thread=2\n"
                  "main 60",
                  "lock-contention roll:3 40\n"),
        "rand_r");
    advise_on(&fixture,
              "add:3;libc.so.6!pthread_mutex_lock 20 thread=1\n"
              "add:3;libc.so.6!pthread_mutex_lock 20 thread=2\nmain 60",
              "");
}

TEST(many_threads_are_told_if_starting_them_costs)
{
    for (uint64_t each_ms = 0; each_ms <= 10; each_ms += 10) {
        AUTO_FIXTURE struct fixture fixture;
        fixture_init(&fixture, "main;spawn:6;libc.so.6!pthread_create 30\n"
                               "main;spawn:8;libc.so.6!pthread_join 40\nmain 30");
        for (uint32_t tid = 200; tid < 400; tid++)
            arrput(fixture.profile.threads,
                   ((struct thread){1, tid, memory_copy_string("job"), each_ms * NS_PER_MS}));
        advise(&fixture, "", each_ms ? "" : "short-lived-threads spawn:6 70\n");
    }
}

TEST(unsampled_kernel_time_counts_and_gets_the_command_of_its_target)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main 100");
    struct run *run = &fixture.profile.run;
    run->sees_kernel = false;
    run->kernel_ns = 300 * NS_PER_MS;
    run->cpu_ns += run->kernel_ns;
    run->command = memory_copy_string("./app 'a b'");
    assert_contains(advise(&fixture, "", "kernel-time :0 75\n"), "--preset system -- ./app 'a b'");
    run->target = RUN_ATTACHED;
    memory_replace_string(&run->command, memory_copy_string("app (pid 101), tool (pid 103)"));
    assert_contains(advise(&fixture, "", NULL), "--preset system --duration 5 -p 101,103");
    advise(&fixture, "--thread=101", "");
}

TEST(any_trace_and_any_facts_give_savings_in_range)
{
    for (uint64_t round = 1, seed = 1; round <= 100; round++) {
        AUTO_FIXTURE struct fixture fixture;
        AUTO_FREE char *events = trace_random(round);
        trace_init(&fixture, events);
        fixture_add(&fixture,
                    "a;libc.so.6!malloc 20\na;libc.so.6!free;libc.so.6!brk 9 thread=2\n"
                    "a;libc.so.6!write 30\nlibc.so.6!pthread_create 9\n"
                    "b;libc.so.6!__lll_lock_wait 9\nb;libc.so.6!__lll_lock_wait 9 thread=2");
        struct run *run = &fixture.profile.run;
        uint64_t *facts[] = {&run->cpu_ns,      &run->kernel_ns, &run->queued_ns,
                             &run->recorded_ns, &run->cpu_count, &run->sees_kernel,
                             &run->usable_cpus};
        for (size_t i = 0; i < COUNT_OF(facts); i++)
            if (random_below(&seed, 2))
                *facts[i] =
                    random_below(&seed, 2) ? random_next(&seed) >> random_below(&seed, 64) : 0;
        advise(&fixture, round % 3 ? "" : "--focus=a", NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_serial_run_is_told_only_if_long_and_with_cores_to_spare),
        cmocka_unit_test(a_serial_run_with_nothing_to_name_gets_no_advice),
        cmocka_unit_test(call_counts_tell_inside_from_higher_up),
        cmocka_unit_test(a_thread_that_spins_is_no_company),
        cmocka_unit_test(uneven_threads_are_told_by_what_even_shares_would_save),
        cmocka_unit_test(threads_with_other_tasks_or_at_other_times_are_no_team),
        cmocka_unit_test(an_openmp_region_is_judged_without_its_spinning),
        cmocka_unit_test(spinning_at_barriers_is_told_where_sums_are_even),
        cmocka_unit_test(churn_is_charged_past_wrappers_and_needs_frees),
        cmocka_unit_test(faults_count_as_churn_only_if_memory_is_unmapped_again_and_again),
        cmocka_unit_test(a_malloc_trace_tells_reusable_blocks_from_kept_ones),
        cmocka_unit_test(samples_tell_small_calls_from_ones_that_move_data),
        cmocka_unit_test(a_read_that_asks_for_much_is_not_small),
        cmocka_unit_test(a_lock_is_contended_only_if_threads_sleep_on_it),
        cmocka_unit_test(many_threads_are_told_if_starting_them_costs),
        cmocka_unit_test(unsampled_kernel_time_counts_and_gets_the_command_of_its_target),
        cmocka_unit_test(any_trace_and_any_facts_give_savings_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
