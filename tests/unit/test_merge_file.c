// Merged recordings of every kind against the same kept apart, in memory and as a file.
#include "merge_fixture.h"

enum { RANKS = 3, ROUNDS = 4 };

static void add_ranks(struct job_fixture *job, part_maker *make, uint64_t seed, unsigned first,
                      unsigned end)
{
    for (unsigned rank = first; rank < end; rank++) {
        struct fixture part;
        make(&part, seed * RANKS + rank);
        job_fixture_place(&part, rank, rank % 2, (UINT64_C(37) * rank + seed) % 50);
        job_fixture_add(job, &part);
    }
}

static void check_ranks(struct fixture *whole, part_maker *make, uint64_t seed,
                        const char *const *queries)
{
    for (unsigned rank = 0; rank < RANKS; rank++) {
        AUTO_FIXTURE struct fixture alone;
        make(&alone, seed * RANKS + rank);
        for (const char *const *query = queries; *query; query++) {
            AUTO_FREE char *narrowed = memory_format("%s --rank=%u", *query, rank);
            assert_string_equal(fixture_folded(whole, narrowed), fixture_folded(&alone, *query));
        }
    }
}

// The last rank is merged into a file of the others.
static struct buffer write_in_two_steps(part_maker *make, uint64_t seed)
{
    AUTO_JOB struct job_fixture some;
    job_fixture_init(&some);
    add_ranks(&some, make, seed, 0, RANKS - 1);
    AUTO_BUFFER struct buffer file = job_fixture_write(&some);
    struct fixture merged = {0};
    assert_ok(load(buffer_bytes(&file), &merged.profile));
    AUTO_JOB struct job_fixture all;
    job_fixture_init(&all);
    job_fixture_add(&all, &merged);
    add_ranks(&all, make, seed, RANKS - 1, RANKS);
    return job_fixture_write(&all);
}

static void check_kind(part_maker *make, const char *const *queries)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        AUTO_JOB struct job_fixture job;
        job_fixture_init(&job);
        add_ranks(&job, make, seed, 0, RANKS);
        assert_ok(job_fixture_finish(&job));
        check_ranks(&job.whole, make, seed, queries);

        AUTO_BUFFER struct buffer file = write_in_two_steps(make, seed);
        AUTO_FIXTURE struct fixture read = {0};
        assert_ok(load(buffer_bytes(&file), &read.profile));
        assert_null(read.profile.damage);
        check_ranks(&read, make, seed, queries);
        const struct series *a = read.profile.series, *b = job.whole.profile.series;
        assert_same_rows(a->time_ns, b->time_ns);
        assert_same_rows(a->thread, b->thread);
        assert_int_equal(read.profile.zones.spans.count, job.whole.profile.zones.spans.count);
        assert_int_equal(arrlenu(read.profile.cluster.hosts), 2);
    }
}

TEST(samples_stay_with_their_rank)
{
    check_kind(make_samples, (const char *const[]){"", "--cpu=1", "--thread=worker", NULL});
}

TEST(counted_events_stay_with_their_rank)
{
    check_kind(make_counted, (const char *const[]){"--metric=cycles", NULL});
}

TEST(traces_stay_with_their_rank)
{
    check_kind(make_trace, (const char *const[]){"--metric=wall-ns", "--metric=syscall-ns",
                                                 "--metric=faults --cpu=1", NULL});
}

TEST(blocks_stay_with_their_rank)
{
    check_kind(make_heap, (const char *const[]){"--metric=alloc-bytes", "--metric=leaked-bytes",
                                                "--metric=frees", NULL});
}

TEST(zones_stay_with_their_rank)
{
    check_kind(make_zones, (const char *const[]){"--no-zone", NULL});
}

// With gaps of every width.
static void make_many(struct fixture *fixture, size_t count)
{
    fixture_init(fixture, "a 1\nb 1\n");
    uint64_t seed = 1, time_ns = FIXTURE_PERIOD_NS;
    for (size_t i = 0; i < count; i++) {
        time_ns += i % 30000 ? random_below(&seed, 300) : UINT64_C(1) << (20 + i / 30000 * 7 % 28);
        series_add(fixture->profile.series, time_ns, 1 + i % 2,
                   1 + (thread_id)random_below(&seed, 3), (uint16_t)random_below(&seed, 700));
    }
}

TEST(blocks_of_samples_come_back_whole)
{
    AUTO_JOB struct job_fixture job;
    job_fixture_init(&job);
    struct fixture part;
    AUTO_FIXTURE struct fixture same;
    make_many(&part, 2 * STORE_MAX_CHUNK_ROWS + 77);
    make_many(&same, 2 * STORE_MAX_CHUNK_ROWS + 77);
    job_fixture_place(&part, 0, 0, 0);
    job_fixture_add(&job, &part);
    AUTO_BUFFER struct buffer file = job_fixture_write(&job);
    AUTO_PROFILE struct profile read;
    assert_ok(load(buffer_bytes(&file), &read));
    assert_true(read.run.complete);
    assert_same_rows(read.series->time_ns, same.profile.series->time_ns);
    assert_same_rows(read.series->stack, same.profile.series->stack);
    assert_same_rows(read.series->thread, same.profile.series->thread);
    assert_same_rows(read.series->cpu, same.profile.series->cpu);

    // The last block is cut, and the facts after it are gone.
    AUTO_ARRAY size_t *chunks = find_chunks(&file);
    AUTO_PROFILE struct profile cut;
    assert_ok(load((struct bytes){file.data, chunks[arrlenu(chunks) - 2] - 1}, &cut));
    assert_int_equal(series_count(cut.series), 2 * STORE_MAX_CHUNK_ROWS);
    assert_contains(cut.damage, "cut off");
    assert_false(cut.run.complete);
}

TEST(a_file_cut_or_mutated_anywhere_is_safe)
{
    AUTO_BUFFER struct buffer file = write_in_two_steps(make_zones, 1);
    AUTO_ARRAY size_t *chunks = find_chunks(&file);
    uint64_t seed = 1;
    size_t opened = 0;
    array_each (end, chunks)
        opened += open_and_query((struct bytes){file.data, *end}, &seed);
    assert_true(opened > 3);
    assert_true(mutate_rows(file, 8 * arrlenu(chunks)) > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_stay_with_their_rank),
        cmocka_unit_test(counted_events_stay_with_their_rank),
        cmocka_unit_test(traces_stay_with_their_rank),
        cmocka_unit_test(blocks_stay_with_their_rank),
        cmocka_unit_test(zones_stay_with_their_rank),
        cmocka_unit_test(blocks_of_samples_come_back_whole),
        cmocka_unit_test(a_file_cut_or_mutated_anywhere_is_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
