#include "fixture.h"
#include "query/rank_lanes.h"

#define MS UINT64_C(1000000)
#define BARRIER "main;libmpi.so.40!MPI_Barrier"
#define REDUCE "main;libmpi.so.40!MPI_Reduce"

// The process `app` is rank 0, and `tool` is rank 5.
static void init_job(struct fixture *fixture, const char *stacks)
{
    fixture_init(fixture, stacks);
    for (process_id id = 1; id <= 2; id++) {
        fixture->profile.processes[id].has_rank = true;
        fixture->profile.processes[id].rank = 5 * (id - 1);
    }
}

// A line for each row: rank, call, start, duration and time seen, in milliseconds.
static void expect_calls(struct fixture *fixture, const char *options, size_t limit,
                         const char *expected)
{
    assert_ok(fixture_query(fixture, options));
    assert_ok(fixture_view(fixture, "mpi-calls", (struct view_request){.limit = limit}));
    struct table *table = &fixture->table;
    AUTO_BUFFER struct buffer text = {0};
    do {
        for (size_t row = 0; row < table_row_count(table); row++) {
            buffer_format(&text, "%u %s",
                          (unsigned)*(const uint64_t *)table_cell(table, row, "rank"),
                          *(const char *const *)table_cell(table, row, "name"));
            static const char *const keys[] = {"start_ns", "duration_ns", "seen_ns"};
            for (size_t i = 0; i < COUNT_OF(keys); i++)
                buffer_format(&text, " %g",
                              (double)*(const uint64_t *)table_cell(table, row, keys[i]) / MS);
            buffer_append_string(&text, "\n");
        }
    } while (table_turn_page(table));
    assert_string_equal(buffer_text(&text), expected);
}

TEST(stretches_end_at_another_sample_of_their_thread)
{
    AUTO_FIXTURE struct fixture fixture;
    init_job(&fixture, "main 2\n" BARRIER " 3\n"
                       "main 4 thread=2\n" BARRIER " 1\n" REDUCE " 2\n"
                       "main 1\n" REDUCE " 1\n" BARRIER " 2 thread=3\n");
    expect_calls(&fixture, "", 0,
                 "0 MPI_Barrier 1.5 8 4\n0 MPI_Reduce 9.5 2 2\n0 MPI_Reduce 12.5 1 1\n"
                 "5 MPI_Barrier 13.5 2 2\n");
    expect_calls(&fixture, "--rank=5", 0, "5 MPI_Barrier 13.5 2 2\n");
    expect_calls(&fixture, "--thread=rank-5:103", 0, "5 MPI_Barrier 13.5 2 2\n");
    assert_error(fixture_query(&fixture, "--thread=rank-0:103"), "no thread 'rank-0:103'");
    expect_calls(&fixture, "--from=3ms --to=6ms", 0, "0 MPI_Barrier 3 1.5 1.5\n");
    expect_calls(&fixture, "", 1, "0 MPI_Barrier 1.5 8 4\n");
    assert_int_equal(fixture.table.omitted, 3);
}

TEST(a_long_silence_parts_two_calls)
{
    AUTO_FIXTURE struct fixture fixture;
    init_job(&fixture, "main 1\n" BARRIER " 1\nmain 50 thread=3\n" BARRIER " 1\n");
    expect_calls(&fixture, "", 0, "0 MPI_Barrier 0.5 1 1\n0 MPI_Barrier 51.5 1 1\n");
}

static void add_times(struct effort_times *sum, struct effort_times times)
{
    for (size_t effort = 0; effort < EFFORT_COUNT; effort++)
        sum->ns[effort] += times.ns[effort];
}

TEST(cells_and_bars_add_up_to_the_lanes)
{
    enum { END_MS = 400 };
    static const char *const stacks[] = {"main", BARRIER, REDUCE};
    for (unsigned seed = 1; seed <= 20; seed++) {
        unsigned random = seed;
        AUTO_BUFFER struct buffer text = {0};
        for (int i = 0; i < 40; i++) {
            int dice = rand_r(&random);
            buffer_format(&text, "%s %d thread=%d\n", stacks[dice % 3], 1 + dice / 3 % 9,
                          1 + dice / 27 % 3);
        }
        AUTO_FIXTURE struct fixture fixture;
        init_job(&fixture, buffer_text(&text));
        assert_ok(fixture_query(&fixture, ""));
        CLEANUP(efforts_deinit) struct efforts efforts;
        efforts_init(&efforts, &fixture.index);
        CLEANUP(rank_lanes_deinit) struct rank_lanes lanes;
        assert_ok(rank_lanes_init(&lanes, &fixture.profile, &efforts, &fixture.query));
        struct effort_times all = {0};
        array_each (lane, lanes.lanes) {
            CLEANUP(lane_course_deinit) struct lane_course course = lane_course_make(&lanes, lane);
            struct window window = {0, END_MS * MS, seed * MS / 3};
            size_t count = window.to_ns / window.cell_ns + 1;
            AUTO_FREE struct lane_cell *cells = lane_course_cells(&course, window, count);
            struct effort_times sum = {0};
            for (size_t i = 0; i < count; i++)
                add_times(&sum, cells[i].times);
            assert_memory_equal(&sum, &lane->times, sizeof sum);
            add_times(&all, sum);
        }
        assert_true(all.ns[EFFORT_COMPUTE] && all.ns[EFFORT_MPI]);
        CLEANUP(effort_chart_deinit) struct effort_chart chart;
        effort_chart_init(&chart, &lanes.spans, END_MS * MS);
        struct effort_times charted = effort_chart_sum(&chart, 0, seed);
        add_times(&charted, effort_chart_sum(&chart, seed, UINT64_MAX));
        assert_memory_equal(&charted, &all, sizeof all);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stretches_end_at_another_sample_of_their_thread),
        cmocka_unit_test(a_long_silence_parts_two_calls),
        cmocka_unit_test(cells_and_bars_add_up_to_the_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
