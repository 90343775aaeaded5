// The exports that have a time axis. tests/consumers opens them in their viewers.
#include "formats/exports/export.h"
#include "formats/foreign.h"
#include "zone_fixture.h"

enum { SEEDS = 12 };

#define MARKS                                                                                \
    "10 begin outer, 20 begin =\"<in;ner>, 30 end =\"<in;ner>, 90 end outer, 40 begin open " \
    "thread=2, "                                                                             \
    "15 value queue is=2.5, 95 value queue is=-1, 5 frame -, 50 frame -, 99 frame -"

// For free(), with ' for ".
static char *write_export(struct fixture *fixture, const struct export_format *format,
                          const char *query, struct fixture *back)
{
    assert_ok(fixture_query(fixture, query));
    AUTO_ARRAY char **remarks = NULL;
    arrput(remarks, "Some were lost.");
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    assert_ok(format->write(&fixture->analysis, &(struct export_options){.remarks = remarks}, out));
    assert_int_equal(fclose(out), 0);
    if (back) {
        profile_init(&back->profile);
        assert_ok(
            foreign_read_bytes((struct bytes){(uint8_t *)text, size}, "test", &back->profile));
    }
    for (char *at = text; (at = strchr(at, '"'));)
        *at = '\'';
    assert_contains(text, "Some were lost.");
    return text;
}

static void expect_same_rows(struct fixture *a, struct fixture *b, const char *view,
                             const char *keys)
{
    assert_string_equal(trace_rows(a, view, (struct view_request){0}, keys),
                        trace_rows(b, view, (struct view_request){0}, keys));
}

TEST(a_trace_is_read_back_under_any_query)
{
    static const char *const queries[] = {"",
                                          "--metric=samples",
                                          "--metric=syscall-ns --thread=worker",
                                          "--metric=faults",
                                          "--from=0.00000002 --to=0.0000002",
                                          "--zone=outer"};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        AUTO_FIXTURE struct fixture before;
        AUTO_FIXTURE struct fixture after = {0};
        AUTO_FREE char *events = trace_random(seed);
        trace_init(&before, events);
        zone_fixture_add(&before, MARKS);
        const char *query = queries[seed % COUNT_OF(queries)];
        free(write_export(&before, &chrome_export, query, &after));
        AUTO_FREE char *metric = memory_format("--metric=%s", before.analysis.metric.name);
        assert_string_equal(fixture_folded(&before, query), fixture_folded(&after, metric));
        assert_contains(after.profile.remarks[0].message, "Some were lost.");
        expect_same_rows(&before, &after, "zones", "name total_ns self_ns");
        if (*query)
            continue;
        expect_same_rows(&before, &after, "zones", "name count unfinished");
        expect_same_rows(&before, &after, "values", "name count min last");
        AUTO_FIXTURE struct fixture again = {0};
        free(write_export(&after, &chrome_export, "--metric=slice-ns", &again));
        assert_string_equal(fixture_folded(&after, "--metric=slice-ns"),
                            fixture_folded(&again, ""));
        assert_int_equal(arrlenu(after.profile.zones.laps), 2);
        assert_int_equal(after.profile.zones.laps[1].duration_ns, 49);
        assert_int_equal(after.profile.threads[after.profile.zones.laps[1].thread].tid, 101);
    }
}

#define EVENTS                                                                          \
    "run 0 40 blocked\nwait 40 90 asleep stack=main;load\nsyscall 30 95 read value=-2 " \
    "stack=main;load\n"                                                                 \
    "syscall 96 99 write value=3 stack=main;save\nfault 10 12 zero-fill value=4096 stack=main"

TEST(each_track_is_a_lane_of_what_passes)
{
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture, EVENTS);
    zone_fixture_add(&fixture, MARKS);
    AUTO_FREE char *whole = write_export(&fixture, &chrome_export, "", NULL);
    assert_contains(whole, "'name':'outer','pid':101,'tid':101,'ts':0.01,'dur':0.08,");
    assert_contains(whole, "'tid':30000101,'ts':0,'args':{'name':'main: system calls'");
    assert_contains(whole, "'name':'read','pid':101,'tid':30000101,'ts':0.03,'dur':0.065,'args':{'"
                           "result':'-ENOENT','function':'load'}");
    assert_contains(whole, "'name':'zero-fill'");
    assert_contains(whole, "'name':'running'");
    assert_contains(whole, "'name':'queue','pid':101,'tid':101,'ts':0.015,'args':{'value':2.5}");
    AUTO_FREE char *part =
        write_export(&fixture, &chrome_export, "--from=0.00000005 --focus=load", NULL);
    assert_contains(
        part, "'ts':0.05,'dur':0.045,'args':{'result':'-ENOENT','function':'load','clipped':true}");
    assert_null(strstr(part, "'write'"));
    assert_null(strstr(part, "zero-fill"));
    assert_null(strstr(part, "2.5"));
}

TEST(samples_that_share_a_call_share_its_slice)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;a 2\nmain;b\xff 1\nmain;a 1");
    AUTO_FREE char *text = write_export(&fixture, &chrome_export, "", NULL);
    assert_contains(
        text,
        "'name':'main','pid':101,'tid':101,'ts':0,'dur':4000,'args':{'module':'app','samples':4}");
    assert_contains(text, "'name':'b\\\\xff','pid':101,'tid':101,'ts':2000,'dur':1000,");
}

TEST(a_heap_has_a_curve_and_its_stacks_are_shares)
{
    AUTO_FIXTURE struct fixture fixture;
    AUTO_FIXTURE struct fixture back = {0};
    heap_fixture_init(&fixture,
                      "10 malloc 64 stack=main;a\n20 malloc 36 stack=main;b\n30 free 0 stack=main");
    AUTO_FREE char *text = write_export(&fixture, &chrome_export, "", &back);
    assert_contains(text, "[alloc-bytes: widths are shares");
    assert_contains(text, "'args':{'value':100}");
    assert_string_equal(fixture_folded(&back, "--metric=alloc-bytes"), "main;a 64\nmain;b 36\n");
    assert_int_equal(back.analysis.metric.unit, METRIC_BYTES);
    AUTO_FREE char *speedscope = write_export(&fixture, &speedscope_export, "", NULL);
    assert_contains(speedscope, "'unit':'bytes'");
}

TEST(speedscope_has_each_thread_in_order_of_time)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;a 2\nmain 5 thread=2\nmain 1\nmain;a 1");
    zone_fixture_add(&fixture, "10 begin z, 20 end z");
    AUTO_FREE char *timed = write_export(&fixture, &speedscope_export, "", NULL);
    assert_contains(timed, "'unit':'nanoseconds','samples':[\n[0,1],\n[0],\n[0,1]],'weights':["
                           "2000000,1000000,1000000]");
    assert_contains(timed, "{'type':'O','frame':2,'at':10},\n{'type':'C','frame':2,'at':20}");
    assert_contains(timed, "'activeProfileIndex':2");
    AUTO_FREE char *counted =
        write_export(&fixture, &speedscope_export, "--metric=samples --thread=worker", NULL);
    assert_contains(counted,
                    "'name':'app: worker (102)','unit':'none','samples':[\n[0]],'weights':[5]");
    assert_ok(fixture_query(&fixture, "--thread=helper"));
    assert_error(speedscope_export.write(&fixture.analysis, &(struct export_options){0}, stdout),
                 "nothing to export");
}

TEST(firefox_has_lines_inlining_markers_and_counters)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main:7;solve:12>dot:3 2\nmain:7;libm.so.6!cos 1");
    zone_fixture_add(&fixture, MARKS);
    AUTO_FREE char *text = write_export(&fixture, &firefox_export, "--metric=cpu-ns", NULL);
    assert_contains(text,
                    "'weightType':'tracing-ms','stack':[2,2,3],'time':[0,1,2],'weight':[1,1,1]");
    assert_contains(text, "'threadCPUDelta':[1000000,1000000,1000000],'length':3");
    assert_contains(text, "'prefix':[null,0,1,0]");
    assert_contains(text, "'inlineDepth':[0,0,1,0],\n'category':[1,1,1,2],\n'line':[7,12,3,null]");
    assert_contains(text, "'startTime':[0.00001,0.00002,0.000005,0.00005]");
    assert_contains(text, "'count':[0,2.5,-3.5]");
    assert_contains(text, "'name':'libm.so.6'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_is_read_back_under_any_query),
        cmocka_unit_test(each_track_is_a_lane_of_what_passes),
        cmocka_unit_test(samples_that_share_a_call_share_its_slice),
        cmocka_unit_test(a_heap_has_a_curve_and_its_stacks_are_shares),
        cmocka_unit_test(speedscope_has_each_thread_in_order_of_time),
        cmocka_unit_test(firefox_has_lines_inlining_markers_and_counters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
