// Marks are paired into zones, and the sums of zones agree with a walk through every nanosecond.
#include <inttypes.h>
#include <math.h>

#include "base/sort.h"
#include "query/zone_tally.h"
#include "zone_fixture.h"

// `expected` has "NAME START-END self SELF" for each zone, with ? if it is unfinished.
static void expect_zones(struct fixture *fixture, const char *marks, const char *expected)
{
    zone_fixture_add(fixture, marks);
    assert_ok(fixture_query(fixture, ""));
    const struct zones *zones = &fixture->profile.zones;
    AUTO_BUFFER struct buffer text = {0};
    for (size_t row = 0; row < zones->spans.count; row++) {
        struct zone zone = zone_table_get(&zones->spans, row);
        buffer_format(&text, "%s %" PRIu64 "-%" PRIu64 "%s self %" PRIu64 "\n",
                      zones->names[zone.name].name, zone.start_ns, zone.start_ns + zone.duration_ns,
                      zone.is_unfinished ? "?" : "", zone.self_ns);
    }
    assert_string_equal(buffer_text(&text), expected);
}

TEST(unbalanced_marks_keep_what_was_recorded)
{
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture, "sample 50 50 - stack=main\nsample 90 90 - thread=2 stack=main");
    expect_zones(&fixture,
                 "1 end a, 2 begin a, 3 begin b, 4 end a thread=2, 9 end a, 10 end b, 20 begin c",
                 "a 2-9 self 1\nb 3-9? self 6\nc 20-50? self 30\n");
    assert_int_equal(fixture.profile.zones.unmatched_ends, 3);
    assert_int_equal(fixture.profile.zones.unfinished_count, 2);
}

// The program learns of a pause a moment before or after the recorder notes it.
TEST(no_zone_or_frame_spans_a_pause)
{
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture, "sample 900 900 - stack=main");
    arrput(fixture.profile.pauses, ((struct pause){100, 200}));
    arrput(fixture.profile.pauses, ((struct pause){300, 400}));
    expect_zones(&fixture,
                 "50 frame -, 60 begin a thread=2, 102 frame -, 103 begin a, 198 frame -,"
                 "199 begin b, 210 end b, 220 end a, 230 frame -, 250 begin c",
                 "a 60-100? self 40\na 103-103? self 0\na 198-220? self 11\nb 199-210 self 11\nc "
                 "250-300? self 50\n");
    const struct lap *laps = fixture.profile.zones.laps;
    assert_int_equal(arrlenu(laps), 2);
    assert_int_equal(laps[0].duration_ns, 52);
    assert_int_equal(laps[1].duration_ns, 32);
}

// Marks come in runs, as a thread has a ring for each library.
TEST(zones_from_before_the_stretch_are_cut_to_it)
{
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture, "sample 50 50 - stack=main");
    mark_name_id loop = zone_fixture_name(&fixture, MARK_ZONE, "loop");
    mark_name_id load = zone_fixture_name(&fixture, MARK_ZONE, "load");
    mark_name_id step = zone_fixture_name(&fixture, MARK_ZONE, "step");
    const struct raw_mark earlier[] = {
        {4, 0, 1, load, true}, {7, 0, 1, step}, {8, 0, 1, step, true}, {9, 0, 1, step},
        {1, 0, 2, step},       {1, 0, 1, loop}, {2, 0, 1, load},       {3, 0, 1, step}};
    struct zones *zones = &fixture.profile.zones;
    open_zones_end_thread(&zones->earlier, 2);
    for (size_t i = 0; i < COUNT_OF(earlier); i++)
        open_zones_add(&zones->earlier, earlier[i].thread, earlier[i].time_ns, earlier[i].name,
                       earlier[i].is_end);
    expect_zones(&fixture, "5 end step, 10 begin step, 30 end step",
                 "loop 0-50? self 25\nstep 0-5? self 5\nstep 10-30 self 20\n");
    assert_int_equal(zones->cut_count, 2);
}

TEST(zones_that_never_end_take_bounded_memory)
{
    CLEANUP(open_zones_deinit) struct open_zones open = {0};
    for (uint64_t at_ns = 0; at_ns < 1000; at_ns++)
        open_zones_add(&open, 1, at_ns, 1, false);
    open_zones_settle(&open);
    assert_int_equal(arrlenu(open.marks), OPEN_ZONES_DEEPEST);
    assert_int_equal(open.marks->time_ns, 0);
}

// The table packs each block of rows when it is full, and the outer zone ends long after that.
TEST(a_zone_outlasts_many_blocks)
{
    enum { INNER = 3 * PACKED_BLOCK_ROWS };
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    zone_fixture_add(&fixture, "1 begin whole, 2 begin lost, 9000000001 end whole");
    mark_name_id name = zone_fixture_name(&fixture, MARK_ZONE, "inner");
    for (uint64_t i = 0; i < UINT64_C(2) * INNER; i++)
        mark_log_add(&fixture.profile.zones.marks,
                     &(struct raw_mark){10 + 3 * i, 0, 1, name, i % 2});
    assert_ok(fixture_query(&fixture, ""));
    const struct zone_table *spans = &fixture.profile.zones.spans;
    struct zone whole = zone_table_get(spans, 0), lost = zone_table_get(spans, 1);
    assert_true(whole.duration_ns == 9000000000 && whole.self_ns == 1 && !whole.is_unfinished);
    assert_true(lost.self_ns == 8999999999 - UINT64_C(3) * INNER && lost.is_unfinished);
    assert_int_equal(spans->count, 2 + INNER);
    for (size_t i = 0; i < INNER; i++) {
        struct zone zone = zone_table_get(spans, 2 + i);
        assert_true(zone.start_ns == 10 + 6 * i && zone.self_ns == 3 && zone.depth == 2 &&
                    zone.name == name && !zone.is_unfinished);
    }
}

TEST(each_process_has_its_own_frames)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    zone_fixture_add(&fixture,
                     "1 frame - thread=3, 90 frame - thread=3, 5 frame -, 9 frame - thread=2");
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(
        trace_rows(&fixture, "frames", (struct view_request){0}, "frame duration_ns pid"),
        "1,89,103\n2,4,101\n");
}

enum { NAMES = 3, END_NS = 200, DEEPEST = 5, CHUNK_MARKS = 7 };

struct naive_zone {
    thread_id thread;
    mark_name_id name;
    uint64_t start_ns;
    uint64_t end_ns;
};

struct naive {
    struct naive_zone *zones;
    // By thread and nanosecond.
    unsigned open_names[FIXTURE_THREADS + 1][END_NS]; // a bit for each
    mark_name_id innermost[FIXTURE_THREADS + 1][END_NS];
};

// Returns its marks, as an array.
static struct raw_mark *play_thread(uint64_t *seed, thread_id thread, struct naive *naive)
{
    struct raw_mark *marks = NULL;
    struct naive_zone open[DEEPEST];
    size_t depth = 0;
    for (uint64_t at_ns = 0; at_ns < END_NS; at_ns++) {
        bool is_late = at_ns + DEEPEST >= END_NS;
        while (depth && (is_late || !random_below(seed, 5))) {
            open[--depth].end_ns = at_ns;
            arrput(naive->zones, open[depth]);
            arrput(marks, ((struct raw_mark){at_ns, 0, thread, open[depth].name, true}));
        }
        while (!is_late && depth < DEEPEST && !random_below(seed, 5)) {
            mark_name_id name = (mark_name_id)(1 + random_below(seed, NAMES));
            open[depth++] = (struct naive_zone){thread, name, at_ns};
            arrput(marks, ((struct raw_mark){at_ns, 0, thread, name}));
        }
        for (size_t i = 0; i < depth; i++) {
            naive->open_names[thread][at_ns] |= 1U << open[i].name;
            naive->innermost[thread][at_ns] = open[i].name;
        }
    }
    return marks;
}

// The threads' marks come in chunks, by turns.
static void play(struct fixture *fixture, uint64_t *seed, struct naive *naive)
{
    fixture_init(fixture, "");
    for (int i = 0; i < NAMES; i++)
        zone_fixture_name(fixture, MARK_ZONE, (char[]){(char)('a' + i), 0});
    struct raw_mark *marks[FIXTURE_THREADS];
    for (thread_id i = 0; i < FIXTURE_THREADS; i++)
        marks[i] = play_thread(seed, i + 1, naive);
    for (size_t first = 0; first < (size_t)2 * DEEPEST * END_NS; first += CHUNK_MARKS)
        for (size_t i = 0; i < FIXTURE_THREADS; i++)
            for (size_t row = first; row < MINIMUM(first + CHUNK_MARKS, arrlenu(marks[i])); row++)
                mark_log_add(&fixture->profile.zones.marks, &marks[i][row]);
    for (size_t i = 0; i < FIXTURE_THREADS; i++)
        arrfree(marks[i]);
}

static bool passes(const struct naive *naive, const struct query *query, thread_id thread,
                   uint64_t at_ns)
{
    unsigned open = naive->open_names[thread][at_ns];
    bool is_covered = query->takes_no_zone ? !open : !query->zones;
    array_each (name, query->zones)
        is_covered |= open >> (**name - 'a' + 1) & 1;
    return is_covered && at_ns >= query->from_ns && at_ns < query->to_ns &&
           (!query->threads || thread == 2);
}

static void check_spread(struct spread spread, uint64_t *times_ns)
{
    size_t count = arrlenu(times_ns);
    assert_int_equal(spread.count, count);
    if (!count) {
        assert_int_equal(spread.mean_ns, SPREAD_UNKNOWN);
        return;
    }
    sort_u64(times_ns, arrlenu(times_ns));
    double mean = 0, mean_square = 0;
    array_each (time_ns, times_ns) {
        mean += (double)*time_ns / (double)count;
        mean_square += (double)(*time_ns * *time_ns) / (double)count;
    }
    assert_true(fabs((double)spread.mean_ns - mean) < 0.51);
    assert_true(fabs((double)spread.deviation_ns - sqrt(fabs(mean_square - mean * mean))) < 0.51);
    assert_int_equal(spread.min_ns, times_ns[0]);
    assert_int_equal(spread.median_ns, times_ns[(count - 1) / 2]);
    assert_int_equal(spread.p99_ns, times_ns[count - 1 - count / 100]);
    assert_int_equal(spread.max_ns, times_ns[count - 1]);
}

static void check_name(const struct naive *naive, const struct query *query, mark_name_id name,
                       const struct zone_tally *tally)
{
    uint64_t total_ns = 0, self_ns = 0;
    for (thread_id thread = 1; thread <= FIXTURE_THREADS; thread++) {
        for (uint64_t at_ns = 0; at_ns < END_NS; at_ns++) {
            bool counts = passes(naive, query, thread, at_ns);
            total_ns += counts && naive->open_names[thread][at_ns] >> name & 1;
            self_ns += counts && naive->innermost[thread][at_ns] == name;
        }
    }
    assert_int_equal(tally->total_ns, total_ns);
    assert_int_equal(tally->self_ns, self_ns);
    AUTO_ARRAY uint64_t *times_ns = NULL;
    array_each (zone, naive->zones)
        if (zone->name == name && passes(naive, query, zone->thread, zone->start_ns))
            arrput(times_ns, zone->end_ns - zone->start_ns);
    check_spread(tally->spread, times_ns);
}

TEST(sums_agree_with_a_naive_model)
{
    static const char *const filters[] = {
        "", "--thread=worker", "--zone=a", "--zone=b --zone=c", "--no-zone", "--zone=c --no-zone"};
    for (uint64_t round = 0; round < 120; round++) {
        uint64_t seed = round;
        struct naive naive = {0};
        AUTO_FIXTURE struct fixture fixture;
        play(&fixture, &seed, &naive);
        size_t from_ns = random_below(&seed, END_NS / 2);
        AUTO_FREE char *options = memory_format("--from=0.%09zu --to=0.%09zu %s", from_ns,
                                                from_ns + 1 + random_below(&seed, END_NS),
                                                filters[round % COUNT_OF(filters)]);
        assert_ok(fixture_query(&fixture, options));
        AUTO_FREE struct zone_tally *tallies = zone_tally_names(&fixture.analysis);
        for (unsigned name = 1; name <= NAMES; name++)
            check_name(&naive, &fixture.query, (mark_name_id)name, &tallies[name]);
        arrfree(naive.zones);
    }
}

TEST(percentiles_agree_with_sorting)
{
    for (uint64_t round = 0; round < 100; round++) {
        uint64_t seed = round;
        AUTO_ARRAY uint64_t *times_ns = NULL;
        for (size_t left = 1 + random_below(&seed, 1000); left > 0; left--)
            arrput(times_ns, random_below(&seed, 1 + round * round));
        check_spread(spread_of(times_ns, arrlenu(times_ns)), times_ns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unbalanced_marks_keep_what_was_recorded),
        cmocka_unit_test(no_zone_or_frame_spans_a_pause),
        cmocka_unit_test(zones_from_before_the_stretch_are_cut_to_it),
        cmocka_unit_test(zones_that_never_end_take_bounded_memory),
        cmocka_unit_test(a_zone_outlasts_many_blocks),
        cmocka_unit_test(each_process_has_its_own_frames),
        cmocka_unit_test(sums_agree_with_a_naive_model),
        cmocka_unit_test(percentiles_agree_with_sorting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
