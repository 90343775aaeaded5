#include "query_files.h"

#include "fuzz.h"
#include "merge_fixture.h"

#define INTERVAL_NS UINT64_C(1000000)

static void make_marked(struct fixture *fixture, uint64_t seed)
{
    make_zones(fixture, seed);
    zone_fixture_add(fixture, "10 value queue is=2.5 thread=2, 20 begin x thread=2, 30 begin y "
                              "thread=2, 40 end y thread=2, 900 value queue is=-1 thread=2");
}

static void make_readings(struct fixture *fixture, uint64_t seed)
{
    static const char *const names[] = {"cycles", "instructions", "task-clock"};
    make_samples(fixture, seed);
    struct readings *readings = &fixture->profile.readings;
    fixture->profile.run.interval_ns = INTERVAL_NS;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        arrput(readings->events,
               ((struct read_event){memory_copy_string(names[i]), memory_copy_string(""),
                                    memory_copy_string(""), NULL, 1}));
    for (uint32_t row = 0; row < 12; row++) {
        struct reading_cell *cells = readings_add(
            readings, (struct reading){row / 3 * INTERVAL_NS, (row / 3 + 1) * INTERVAL_NS, row % 3,
                                       READING_NO_CPU});
        for (size_t i = 0; i < COUNT_OF(names); i++)
            cells[i] = (struct reading_cell){random_below(&seed, 1000), INTERVAL_NS, INTERVAL_NS};
    }
}

static void make_calls(struct fixture *fixture, uint64_t seed)
{
    struct profile *profile = &fixture->profile;
    make_counted(fixture, seed);
    profile->run.counts_calls = profile->run.counts_callers = true;
    for (frame_id frame = 1; frame < 4; frame++) {
        arrput(profile->call_entries, ((struct call_entry){frame, ENTRY_COUNTED}));
        arrput(profile->call_counts, ((struct call_count){frame - 1, frame - 1, 100}));
    }
}

static void make_rank(struct fixture *fixture, uint64_t seed)
{
    make_trace(fixture, seed);
    zone_fixture_add(fixture, "10 begin x, 90 end x, 100 frame -, 300 frame -");
}

static void make_mpi_rank(struct fixture *fixture, uint64_t seed)
{
    AUTO_FREE char *stacks =
        memory_format("main;a:3 %d\nmain;libmpi.so.40!MPI_Barrier %d\nmain;libc.so.6!write 2",
                      10 + (int)seed, 20 - (int)seed);
    fixture_init(fixture, stacks);
}

static struct buffer write_job(part_maker *make, unsigned rank_count)
{
    AUTO_JOB struct job_fixture job;
    job_fixture_init(&job);
    for (unsigned rank = 0; rank < rank_count; rank++) {
        struct fixture part;
        make(&part, 3 + rank);
        job_fixture_place(&part, rank, rank % 2, 0);
        part.profile.run.has_rank = rank_count > 1;
        job_fixture_add(&job, &part);
    }
    return job_fixture_write(&job);
}

const char *query_file(char letter)
{
    static const struct {
        part_maker *make; // NULL for the example, which has code and source
        unsigned rank_count;
    } kinds[QUERY_FILE_COUNT] = {{NULL},           {make_trace, 1},    {make_heap, 1},
                                 {make_marked, 1}, {make_readings, 1}, {make_calls, 1},
                                 {make_rank, 2},   {make_mpi_rank, 3}};
    static char *paths[QUERY_FILE_COUNT];
    for (size_t i = 0; i < QUERY_FILE_COUNT && !paths[i]; i++) {
        AUTO_BUFFER struct buffer file =
            kinds[i].make ? write_job(kinds[i].make, kinds[i].rank_count) : example_file();
        AUTO_FREE char *name = memory_format("%c.dogfish", (char)('a' + i));
        paths[i] = fuzz_write_file(name, buffer_bytes(&file));
    }
    return paths[(uint8_t)(letter - 'a') % QUERY_FILE_COUNT];
}
