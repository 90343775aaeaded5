// Marks are paired into zones, and the sums of zones agree with a walk through every nanosecond.
#include <inttypes.h>
#include <math.h>

#include "query/zone_tally.h"
#include "zone_fixture.h"

// `expected` has "NAME START-END self SELF" for each zone, with ? if it is unfinished.
static void expect_zones(struct fixture *fixture, const char *marks, const char *expected)
{
    zone_fixture_add(fixture, marks);
    assert_ok(fixture_query(fixture, ""));
    const struct zones *zones = &fixture->profile.zones;
    AUTO_BUFFER struct buffer text = {0};
    array_each (zone, zones->spans)
        buffer_format(&text, "%s %" PRIu64 "-%" PRIu64 "%s self %" PRIu64 "\n",
                      zones->names[zone->name].name, zone->start_ns,
                      zone->start_ns + zone->duration_ns, zone->is_unfinished ? "?" : "",
                      zone->self_ns);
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
                arrput(fixture->profile.zones.marks, marks[i][row]);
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

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void check_spread(struct spread spread, uint64_t *times_ns)
{
    size_t count = arrlenu(times_ns);
    assert_int_equal(spread.count, count);
    if (!count) {
        assert_int_equal(spread.mean_ns, SPREAD_UNKNOWN);
        return;
    }
    array_sort(times_ns, compare_times);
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
        cmocka_unit_test(each_process_has_its_own_frames),
        cmocka_unit_test(sums_agree_with_a_naive_model),
        cmocka_unit_test(percentiles_agree_with_sorting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
