// The views and notices of small traces whose answers are plain to see.
#include "query/timeline.h"
#include "trace_fixture.h"
#include "views/headline.h"

#define ALL ((struct view_request){0})

// The main thread reads from a worker, which it has started.
static const char STORY[] =
    "run 0 40 blocked value=121\n"
    "sample 5 5 - stack=main;parse\n"
    "syscall 10 14 openat value=-2 stack=main;load:7;libc.so.6!open\n"
    "fault 20 23 zero-fill value=4096 stack=main;parse\n"
    "sample 25 25 - stack=main;load\n"
    "syscall 30 105 read value=8 stack=main;load:9;libc.so.6!read\n"
    "wait 40 90 asleep peer=2 stack=main;load:9;libc.so.6!read;[markers]![blocked]\n"
    "wait 90 100 ready stack=main;load:9;libc.so.6!read;[markers]![ready]\n"
    "run 100 120 exit cpu=2 value=126\n"
    "syscall 118 120 exit_group cpu=2 value=-1 unfinished\n"
    "run 35 95 preempted thread=2 cpu=1 peer=3\n"
    "wait 35 35 birth thread=2 peer=1\n"
    "interrupt 50 52 device thread=2 cpu=1 detail=eth0\n";

static void tell_story(struct fixture *fixture, const char *options)
{
    trace_init(fixture, STORY);
    assert_ok(fixture_query(fixture, options));
}

TEST(wall_time_stretches_samples_over_runs)
{
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture, STORY);
    assert_string_equal(fixture_folded(&fixture, ""),
                        "[unsampled] 60\nmain;load 30\nmain;load;read;[blocked] 50\n"
                        "main;load;read;[ready] 10\nmain;parse 30\n");
    assert_string_equal(fixture_folded(&fixture, "--kind=ready --charge-library=libc"),
                        "main;load;[ready] 10\n");
    assert_string_equal(fixture_folded(&fixture, "--metric=syscalls"),
                        "[truncated] 1\nmain;load;open 1\nmain;load;read 1\n");
    assert_string_equal(fixture_folded(&fixture, "--kind=zero-fill"), "main;parse 1\n");
    assert_error(fixture_query(&fixture, "--kind=raed"), "no events of a kind 'raed'");
}

TEST(a_sample_does_not_speak_for_an_unseen_kernel)
{
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture, STORY);
    fixture.profile.run.sees_kernel = false;
    assert_string_equal(fixture_folded(&fixture, "--thread=main --kind=running"),
                        "[unsampled] 40\nmain;load 10\nmain;parse 10\n");
    // Each stays where it was taken.
    fixture.query.from_ns = 20;
    assert_ok(analysis_reweigh(&fixture.analysis, &fixture.query));
    assert_string_equal(fixture_rows(&fixture, "heavy", ALL),
                        "[unsampled] 30 30\nload 10 10\nmain 0 10\n");
}

TEST(tables_add_up_the_story)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture, "");
    assert_string_equal(
        trace_rows(&fixture, "syscalls", ALL, "name count errors total_ns unfinished"),
        "read,1,0,75,0\nopenat,1,1,4,0\nexit_group,1,0,2,1\n");
    assert_string_equal(trace_rows(&fixture, "faults", ALL, "name count total_ns"),
                        "zero-fill,1,3\n");
    assert_string_equal(
        trace_rows(&fixture, "time", ALL, "name time_ns"),
        "user,94\nsyscall,21\nfault,3\ninterrupt,2\nready,10\nblocked,50\nidle-or-other,360\n");
    assert_string_equal(
        trace_rows(&fixture, "scheduler", ALL,
                   "name runs mean_ns min_ns max_ns ready_ns blocked preempted priority"),
        "main,2,30,20,40,10,1,0,nice 5 at last\nworker,1,60,60,60,0,0,1,\n");
    assert_string_equal(trace_rows(&fixture, "waits", ALL, "name function line total_ns"),
                        "[blocked],load,9,50\n[ready],load,9,10\n");
    assert_string_equal(trace_rows(&fixture, "threads", ALL, "name self cpu_ns"),
                        "main,120,60\nworker,60,60\n");
    assert_string_equal(
        trace_rows(&fixture, "timeline", (struct view_request){.width = 58}, "name strip"),
        "main,█████·······▅██\nworker,    ▆██████"
        "█\n");
    assert_ok(fixture_query(&fixture, "--focus=load"));
    assert_string_equal(trace_rows(&fixture, "syscalls", ALL, "name"), "read\nopenat\n");
    assert_error(fixture_view(&fixture, "scheduler", ALL), "data mining does not apply");
}

TEST(waiting_is_no_cpu_time)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture, "");
    assert_string_equal(trace_rows(&fixture, "cpus", ALL, "cpu self"), "1,60\n0,40\n2,20\n");
    assert_int_equal(fixture.table.total, 120);
    assert_ok(fixture_query(&fixture, "--focus=load"));
    assert_string_equal(trace_rows(&fixture, "threads", ALL, "name self cpu_ns"), "main,90,10\n");
    assert_ok(fixture_query(&fixture, "--kind=ready"));
    assert_error(fixture_view(&fixture, "time", ALL), "takes no --kind");
}

TEST(threads_say_what_they_lack_of_the_cpu_time)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture, "");
    fixture.profile.run.cpu_ns = 125;
    assert_ok(fixture_view(&fixture, "threads", ALL));
    assert_null(fixture.table.caption);
    fixture.profile.run.cpu_ns = 150;
    assert_ok(fixture_view(&fixture, "processes", ALL));
    assert_non_null(strstr(fixture.table.caption, "120 ns of the 150 ns"));
    assert_ok(fixture_query(&fixture, "--thread=main"));
    assert_ok(fixture_view(&fixture, "threads", ALL));
    assert_null(fixture.table.caption);
}

static const char *list(struct fixture *fixture, struct event_choice choice, const char *keys)
{
    return trace_rows(fixture, "trace", (struct view_request){.events = choice}, keys);
}

TEST(the_trace_is_filtered_and_sorted)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture, "");
    assert_string_equal(list(&fixture, (struct event_choice){0}, "time_ns"),
                        "0\n5\n10\n20\n25\n30\n35\n35\n40\n50\n90\n100\n118\n");
    assert_string_equal(
        list(&fixture, (struct event_choice){.search = "enoent"}, "name result function"),
        "openat,-ENOENT,load\n");
    assert_string_equal(list(&fixture, (struct event_choice){.search = "0x1000"}, "name"),
                        "zero-fill\n");
    assert_string_equal(list(&fixture, (struct event_choice){.search = "WORKER"}, "name details"),
                        "birth,started by main (101)\npreempted,gave way to helper "
                        "(103)\nasleep,woken by worker (102)\ndevice,eth0\n");
    unsigned types = 1 << SERIES_RUNS | 1 << SERIES_SYSCALLS;
    assert_string_equal(
        list(&fixture, (struct event_choice){types, .sort = "type,-duration"}, "name"),
        "preempted\nblocked\nexit\nread\nopenat\nexit_group\n");
    assert_string_equal(
        list(&fixture, (struct event_choice){types, .sort = "-thread,name"}, "name"),
        "preempted\nblocked\nexit\nexit_group\nopenat\nread\n");
    assert_error(fixture_view(&fixture, "trace", (struct view_request){.events.sort = "size"}),
                 "sort key");
}

TEST(a_long_trace_comes_in_pages)
{
    enum { COUNT = 10000 };
    AUTO_BUFFER struct buffer events = {0};
    AUTO_BUFFER struct buffer expected = {0};
    for (size_t i = 0; i < COUNT; i++) {
        buffer_format(&events, "syscall %zu %zu read\n", COUNT - i, COUNT - i);
        buffer_format(&expected, "%zu\n", i + 1);
    }
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture, buffer_text(&events));
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "trace", ALL));
    assert_in_range(table_row_count(&fixture.table), 1, COUNT - 1);
    assert_string_equal(list(&fixture, (struct event_choice){0}, "time_ns"),
                        buffer_text(&expected));
}

TEST(arrows_lead_from_the_waker_to_the_next_run)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture, "");
    for (int by_cpu = 0; by_cpu <= 1; by_cpu++) {
        CLEANUP(timeline_deinit) struct timeline timeline;
        assert_ok(timeline_init(&timeline, &fixture.profile, &fixture.query,
                                (struct timeline_layout){by_cpu}));
        struct wakeup expected[] = {{35, 35, 0, 1}, {90, 100, 1, by_cpu ? 2 : 0}};
        assert_int_equal(arrlenu(timeline.wakeups), COUNT_OF(expected));
        assert_memory_equal(timeline.wakeups, expected, sizeof expected);
        assert_int_equal(timeline.lanes[0].dies, !by_cpu);
        assert_int_equal(timeline.lanes[1].is_born, !by_cpu);
    }
}

TEST(overlapping_spans_count_once)
{
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture,
               "run 0 100 blocked\nrun 20 50 blocked\nrun 20 60 exit\nsample 1 1 - stack=a");
    assert_string_equal(fixture_folded(&fixture, ""), "a 60\n");
}

static const char *notices_of(struct fixture *fixture)
{
    CLEANUP(notices_free) struct notice *notices = notices_make(&fixture->analysis);
    struct buffer text = {0};
    array_each (notice, notices)
        buffer_format(&text, "%s: %s %s\n", notice->id, notice->message,
                      notice->remedy ? notice->remedy : "");
    memory_replace_string(&fixture->text, buffer_take_text(&text));
    return fixture->text;
}

TEST(notices_say_what_a_trace_lacks)
{
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture,
               "run 0 10 blocked\nwait 10 40 asleep stack=[truncated];[markers]![blocked]");
    struct run *run = &fixture.profile.run;
    memory_replace_string(&run->engine, memory_copy_string("perf"));
    run->sees_kernel = run->complete = false;
    run->is_full = true;
    run->max_events = run->lost = 2;
    fixture.profile.series[SERIES_SYSCALLS].type = SERIES_UNKNOWN;
    assert_ok(fixture_query(&fixture, ""));
    const char *notices = notices_of(&fixture);
    assert_contains(notices, "that were under way then are missing");
    assert_contains(notices, "full: The trace stopped at its limit of 2 events");
    assert_contains(notices, "does not see system calls");
    assert_contains(notices, "with sudo");
    assert_contains(notices, "lost: 2 events (50.0%)");
    assert_contains(notices, "1 wait (30 ns, 75.0% of all wall time)");
    assert_null(strstr(notices, "truncated: "));
    assert_null(strstr(notices, "no-lines"));
    AUTO_FREE char *headline = headline_make(&fixture.index);
    assert_contains(headline, "2 events, 2 lost.");
    assert_error(fixture_view(&fixture, "syscalls", ALL), "with sudo");
    run->sees_kernel = true;
    assert_error(fixture_query(&fixture, "--metric=syscall-ns"), "leave out `--engine perf`");
}

TEST(one_cut_stack_of_many_may_weigh_the_most)
{
    AUTO_BUFFER struct buffer events = {0};
    buffer_append_string(&events,
                         "wait 3000 12000 asleep stack=[truncated];a;[markers]![blocked]\n");
    for (size_t i = 0; i < 3000; i++)
        buffer_format(&events, "wait %zu %zu ready stack=a;[markers]![ready]\n", i, i + 1);
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture, buffer_text(&events));
    assert_ok(fixture_query(&fixture, ""));
    assert_contains(notices_of(&fixture), "By wall-ns, 75.0% stands under [truncated].");
}

TEST(a_time_profile_points_to_the_presets)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main 3");
    assert_error(fixture_query(&fixture, "--metric=wall-ns"), "--preset wall");
    assert_ok(fixture_query(&fixture, ""));
    assert_error(fixture_view(&fixture, "timeline", ALL), "--preset wall");
    assert_error(fixture_view(&fixture, "faults", ALL), "--preset system");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wall_time_stretches_samples_over_runs),
        cmocka_unit_test(a_sample_does_not_speak_for_an_unseen_kernel),
        cmocka_unit_test(tables_add_up_the_story),
        cmocka_unit_test(waiting_is_no_cpu_time),
        cmocka_unit_test(threads_say_what_they_lack_of_the_cpu_time),
        cmocka_unit_test(the_trace_is_filtered_and_sorted),
        cmocka_unit_test(a_long_trace_comes_in_pages),
        cmocka_unit_test(arrows_lead_from_the_waker_to_the_next_run),
        cmocka_unit_test(overlapping_spans_count_once),
        cmocka_unit_test(notices_say_what_a_trace_lacks),
        cmocka_unit_test(one_cut_stack_of_many_may_weigh_the_most),
        cmocka_unit_test(a_time_profile_points_to_the_presets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
