// The views, filters and notices of small marked programs whose answers are plain to see.
#include <inttypes.h>

#include "base/clock.h"
#include "views/render.h"
#include "zone_fixture.h"

#define ALL ((struct view_request){0})
#define BRIEF ((struct view_request){.limit = 10, .is_brief = true, .is_for_people = true})

static const char *rows_of(struct fixture *fixture, const char *options, const char *view,
                           const char *keys)
{
    assert_ok(fixture_query(fixture, options));
    return trace_rows(fixture, view, ALL, keys);
}

// The last table, until the next call for text.
static const char *render(struct fixture *fixture, const char *format)
{
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; i < renderer_count; i++)
        if (strcmp(renderers[i].name, format) == 0)
            renderers[i].write(&(struct report){views, &fixture->analysis, &fixture->table},
                               (struct terminal){0}, out);
    assert_int_equal(fclose(out), 0);
    memory_replace_string(&fixture->text, memory_copy_string(text));
    return fixture->text;
}

static void tell_story(struct fixture *fixture)
{
    trace_init(fixture, "run 0 40 blocked\n"
                        "sample 5 5 - stack=main;setup\n"
                        "sample 12 12 - stack=main;parse\n"
                        "sample 25 25 - stack=main;parse\n"
                        "sample 26 26 - thread=2 stack=main;work\n"
                        "syscall 6 8 openat stack=main;setup\n"
                        "syscall 30 105 read stack=main;load\n"
                        "wait 40 100 asleep stack=main;load;[markers]![blocked]\n"
                        "run 100 120 exit\nrun 20 30 exit thread=2 cpu=1\n");
    zone_fixture_add(fixture, "10 begin load, 20 begin load, 24 end load, 35 begin read,"
                              "60 end read, 70 end load, 110 begin quit, 1 frame -, 50 frame -,"
                              "115 frame -, 3 value size is=-1, 21 value size is=2.5");
}

TEST(zones_count_recursion_once_and_keep_the_unfinished_apart)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture);
    assert_string_equal(rows_of(&fixture, "", "zones", "name count total_ns self_ns unfinished"),
                        "load,2,60,35,0\nread,1,25,25,0\nquit,0,10,10,1\n");
    assert_contains(render(&fixture, "csv"), "load,2,60,35,32,28,4,4,60,60,0,app.c,1\n");
    assert_contains(render(&fixture, "json"), "\"self_ns\":10,\"mean_ns\":null");
    assert_contains(fixture.text, "\"outside\":[{\"samples\":1,\"self_ns\":10,\"name\":\"setup\"");
    assert_contains(fixture.text, "40 ns (36.4%) is in no zone");
    assert_string_equal(rows_of(&fixture, "--frame=2", "zones", "name count total_ns self_ns"),
                        "load,0,20,10\nread,0,10,10\nquit,0,5,5\n");
    assert_string_equal(rows_of(&fixture, "--thread=worker", "zones", "name"), "");

    AUTO_FIXTURE struct fixture instant;
    fixture_init(&instant, "");
    zone_fixture_add(&instant, "5 begin a, 5 end a");
    assert_string_equal(rows_of(&instant, "--zone=a", "zones", "name count"), "a,1\n");
}

TEST(a_zone_filters_samples_and_clips_spans)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture);
    assert_string_equal(fixture_folded(&fixture, "--metric=samples --zone=load"), "main;parse 2\n");
    assert_string_equal(fixture_folded(&fixture, "--metric=samples --no-zone"),
                        "main;setup 1\nmain;work 1\n");
    assert_string_equal(fixture_folded(&fixture, "--kind=asleep --zone=read"),
                        "main;load;[blocked] 20\n");
    assert_string_equal(fixture_folded(&fixture, "--kind=asleep --zone=read --no-zone"),
                        "main;load;[blocked] 50\n");
    assert_string_equal(rows_of(&fixture, "--zone=load", "syscalls", "name count total_ns"),
                        "read,1,40\n");
    assert_string_equal(rows_of(&fixture, "--zone=read", "syscalls", "name count total_ns"),
                        "read,0,25\n");
    assert_contains(rows_of(&fixture, "--zone=load", "time", "name time_ns"),
                    "user,20\nsyscall,10\nfault,0\ninterrupt,0\nready,0\nblocked,30\n");
    assert_string_equal(rows_of(&fixture, "--zone=load", "threads", "name cpu_ns"), "main,30\n");
}

TEST(blocks_go_by_the_moment_of_their_allocation)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(&fixture, "5 malloc 1000 stack=main;a\n12 malloc 10 stack=main;b\n"
                                "13 malloc 7 thread=2 stack=main;c\n14 free 0 stack=main;b\n"
                                "15 malloc 20 stack=main;b\n30 free 1 stack=main;a");
    zone_fixture_add(&fixture, "10 begin load, 20 end load");
    assert_string_equal(fixture_folded(&fixture, "--zone=load"), "main;b 30\n");
    assert_string_equal(fixture_folded(&fixture, "--no-zone"), "main;a 1000\nmain;c 7\n");
    assert_string_equal(fixture_folded(&fixture, "--zone=load --metric=peak-bytes"), "main;b 30\n");
    assert_string_equal(fixture_folded(&fixture, "--zone=load --metric=leaked-bytes"),
                        "main;b 20\n");
    assert_string_equal(fixture_folded(&fixture, "--zone=load --metric=frees"), "main;b 1\n");
    assert_contains(rows_of(&fixture, "--zone=load", "heaps", "name peak_bytes leaked_bytes"),
                    "malloc,30,20\n");
    assert_string_equal(rows_of(&fixture, "", "zones", "name total_ns"), "load,10\n");
}

TEST(mistakes_are_told)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture);
    assert_error(fixture_query(&fixture, "--zone=laod"), "Did you mean");
    assert_error(fixture_query(&fixture, "--zone=size"), "no zone 'size'");
    assert_error(fixture_query(&fixture, "--frame=3"), "only 2 frames");
    assert_error(fixture_query(&fixture, "--frame=1 --to=1"), "Leave out --from and --to");
    assert_ok(fixture_query(&fixture, "--cpu=0 --zone=load"));
    assert_error(fixture_view(&fixture, "zones", ALL), "takes no --cpu");
    assert_error(fixture_view(&fixture, "timeline", ALL), "takes no --zone");
    assert_ok(fixture_query(&fixture, "--process=tool"));
    assert_error(fixture_view(&fixture, "spike", ALL), "no frame to explain");
}

TEST(values_keep_their_signs_and_fractions)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture);
    assert_string_equal(rows_of(&fixture, "", "values", "name count"), "size,2\n");
    assert_contains(render(&fixture, "csv"), "size,2,-1,0.75,2.5,2.5,");
    assert_contains(render(&fixture, "text"), "2   -1  0.75  2.5   2.5  size");
    assert_string_equal(rows_of(&fixture, "--zone=load", "values", "name count"), "size,1\n");
}

// Eight frames of 5 ms in `draw` and 1 ms in `tidy`. The fourth has 20 ms more of `tidy`.
static void play(struct fixture *fixture, bool sleeps)
{
    fixture_init(fixture, "");
    AUTO_BUFFER struct buffer marks = {0};
    buffer_append_string(&marks, "0 frame -");
    uint64_t at_ns = 0;
    for (int frame = 1; frame <= 8; frame++) {
        uint64_t drawn_ns = at_ns + 5 * NS_PER_MS;
        uint64_t end_ns = drawn_ns + (frame == 4 ? 21 : 1) * NS_PER_MS;
        buffer_format(&marks, ",%" PRIu64 " begin draw,%" PRIu64 " end draw", at_ns, drawn_ns);
        buffer_format(&marks, ",%" PRIu64 " begin tidy,%" PRIu64 " end tidy", drawn_ns, end_ns);
        buffer_format(&marks, ",%" PRIu64 " frame -", at_ns = end_ns);
        fixture_add(fixture, "main;paint 5\nmain;sweep 1\n");
        if (frame == 4)
            fixture_add(fixture, sleeps ? "main;other 20 thread=3" : "main;collect 20");
    }
    zone_fixture_add(fixture, buffer_text(&marks));
    assert_ok(fixture_query(fixture, ""));
}

TEST(frames_name_their_spikes)
{
    AUTO_FIXTURE struct fixture fixture;
    play(&fixture, false);
    assert_string_equal(
        trace_rows(&fixture, "frames", BRIEF, "frame start_ns duration_ns zone zone_excess_ns"),
        "4,18000000,26000000,tidy,20000000\n");
    assert_contains(render(&fixture, "json"), "\"count\":8,\"mean_ns\":8500000,");
    assert_contains(fixture.text, "\"median_ns\":6000000,\"p99_ns\":26000000,");
    assert_string_equal(rows_of(&fixture, "", "frames", "frame"), "4\n1\n2\n3\n5\n6\n7\n8\n");
    assert_string_equal(rows_of(&fixture, "--from=0.05", "frames", "frame"), "6\n7\n8\n");
    assert_string_equal(rows_of(&fixture, "--frame=4", "frames", "frame zone"), "4,tidy\n");
    assert_string_equal(fixture_folded(&fixture, "--frame=4 --zone=tidy"),
                        "main;collect 20\nmain;sweep 1\n");
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "summary", BRIEF));
    assert_contains(render(&fixture, "text"), "8.50 ms");
    assert_contains(fixture.text, "Zones, by self time");
}

TEST(a_spike_is_held_against_the_typical_frame)
{
    AUTO_FIXTURE struct fixture fixture;
    play(&fixture, false);
    assert_string_equal(trace_rows(&fixture, "spike", ALL, "name excess_ns self_ns typical_ns"),
                        "tidy,20000000,21000000,1000000\ndraw,0,5000000,5000000\n");
    assert_null(fixture.table.notices);
    assert_contains(render(&fixture, "json"),
                    "\"functions\":[{\"name\":\"collect\",\"excess_ns\":20000000,");
    assert_string_equal(rows_of(&fixture, "--frame=2", "spike", "excess_ns"), "0\n0\n");
    assert_contains(render(&fixture, "text"), "It is no spike.");
    assert_contains(fixture.text, "With 6 samples in this frame");
}

TEST(a_zone_that_the_spike_lacks_is_listed)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    zone_fixture_add(&fixture, "0 frame -, 0 begin idle, 10 end idle, 10 frame -, 10 begin idle, "
                               "20 end idle, 20 frame -, 20 begin load, 80 end load, 80 frame -");
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(trace_rows(&fixture, "spike", BRIEF, "name self_ns typical_ns"),
                        "load,60,0\nidle,0,10\n");
}

TEST(a_spike_off_the_cpu_is_not_blamed_on_code)
{
    AUTO_FIXTURE struct fixture sampled;
    play(&sampled, true);
    assert_ok(fixture_view(&sampled, "spike", ALL));
    assert_contains(render(&sampled, "text"), "gave no samples for about 20.0 ms");
    assert_null(strstr(sampled.text, "other"));

    AUTO_FIXTURE struct fixture traced;
    trace_init(&traced, "run 0 25 blocked\nwait 25 70 asleep\nwait 70 75 ready\nrun 75 90 exit");
    zone_fixture_add(&traced, "0 frame -, 10 frame -, 20 frame -, 80 frame -, 90 frame -");
    assert_string_equal(rows_of(&traced, "", "spike", "name excess_ns"), "[no zone],50\n");
    assert_contains(render(&traced, "text"),
                    "off the CPU for 50 ns, against 0 ms in a typical frame. For 5 ns of that");
}

TEST(a_late_start_explains_an_unmatched_end)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main 200");
    zone_fixture_add(&fixture, "1 end early");
    fixture.profile.run.misses_marks_abroad = true;
    assert_ok(fixture_query(&fixture, ""));
    fixture_expect_notices(&fixture, "marks-abroad unmatched-ends", "reached a program late");
}

TEST(notices_tell_what_bends_the_times)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main 200");
    zone_fixture_add(&fixture, "1 end early, 2 begin open");
    mark_name_id name = zone_fixture_name(&fixture, MARK_ZONE, "tiny");
    for (uint64_t i = 0; i < 100000; i++)
        mark_log_add(&fixture.profile.zones.marks,
                     &(struct raw_mark){10 + 30 * i, 0, 2, name, i % 2});
    fixture.profile.run.lost_marks = fixture.profile.run.marks_held_ns = 3;
    assert_ok(fixture_query(&fixture, ""));
    fixture_expect_notices(&fixture,
                           "lost-marks marks-held unfinished-zones unmatched-ends short-zones",
                           "'tiny' (30 ns on average)");

    AUTO_FIXTURE struct fixture traced;
    tell_story(&traced);
    assert_ok(fixture_query(&traced, "--zone=read --frame=1"));
    fixture_expect_notices(&traced, "query few-samples unfinished-zones zone-edges",
                           "zone read, frame 1.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_count_recursion_once_and_keep_the_unfinished_apart),
        cmocka_unit_test(a_zone_filters_samples_and_clips_spans),
        cmocka_unit_test(blocks_go_by_the_moment_of_their_allocation),
        cmocka_unit_test(mistakes_are_told),
        cmocka_unit_test(values_keep_their_signs_and_fractions),
        cmocka_unit_test(frames_name_their_spikes),
        cmocka_unit_test(a_spike_is_held_against_the_typical_frame),
        cmocka_unit_test(a_zone_that_the_spike_lacks_is_listed),
        cmocka_unit_test(a_spike_off_the_cpu_is_not_blamed_on_code),
        cmocka_unit_test(notices_tell_what_bends_the_times),
        cmocka_unit_test(a_late_start_explains_an_unmatched_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
