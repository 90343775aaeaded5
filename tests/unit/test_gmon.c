// The records of a gmon.out, written here for this very program.
#include <sys/gmon_out.h>

#include "fixture.h"
#include "formats/callgrind/import.h"
#include "formats/gmon/graph.h"

enum { BINS = 64, BIN_BYTES = 4, FREQUENCY_HZ = 100 };

// Two functions of this program that are large enough to be told apart.
static struct gmon_program program;
static uint64_t caller;
static uint64_t callee;

static uint64_t address_of(const char *name)
{
    array_each (symbol, program.names.symbols.symbols)
        if (strcmp(symbol->name, name) == 0)
            return symbol->address;
    fail_msg("there is no %s", name);
    return 0;
}

static int open_program(UNUSED void **state)
{
    assert_ok(gmon_program_open(&program, "/proc/self/exe", NULL));
    caller = address_of("gmon_make_graph");
    callee = address_of("gmon_records_init");
    return 0;
}

static int close_program(UNUSED void **state)
{
    gmon_program_deinit(&program);
    return 0;
}

static void put(struct buffer *file, uint64_t value, size_t size)
{
    buffer_append(file, &value, size);
}

// It has 15 samples in the callee, which is called 3 times, and calls itself 40 times.
static struct buffer make_file(void)
{
    struct buffer file = {0};
    buffer_append(&file, GMON_MAGIC "\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0", sizeof(struct gmon_hdr));
    put(&file, GMON_TAG_TIME_HIST, 1);
    put(&file, callee, 8);
    put(&file, callee + (uint64_t)BINS * BIN_BYTES, 8);
    put(&file, BINS, 4);
    put(&file, FREQUENCY_HZ, 4);
    buffer_append(&file, "seconds\0\0\0\0\0\0\0\0s", 16);
    for (uint64_t bin = 0; bin < BINS; bin++)
        put(&file, bin < 6 ? bin : 0, 2);
    for (int is_recursive = 0; is_recursive < 2; is_recursive++) {
        put(&file, GMON_TAG_CG_ARC, 1);
        put(&file, (is_recursive ? callee : caller) + 16, 8);
        put(&file, callee + 8, 8);
        put(&file, is_recursive ? 40 : 3, 4);
    }
    return file;
}

// Returns whether it could be read.
static bool check(struct bytes file, uint64_t *total_ns, const char **damage)
{
    CLEANUP(gmon_records_deinit) struct gmon_records records;
    struct error *error = gmon_records_init(&records, file, 8, "gmon.out");
    CLEANUP(graph_deinit) struct call_graph graph = {0};
    bool is_read = !error && gmon_make_graph(&records, &program, &graph) && graph.rows;
    error_free(error);
    if (!is_read)
        return false;
    array_each (arc, records.arcs)
        gmon_program_fits_arc(&program, arc);
    AUTO_FIXTURE struct fixture fixture = {0};
    profile_init(&fixture.profile);
    AUTO_ARRAY struct graph_metric *metrics = graph_metrics(&graph, METRICS_OF_FILE);
    graph_import(&graph, metrics, NULL, NULL, &fixture.profile);
    assert_ok(fixture_query(&fixture, "--metric=cpu-ns"));
    assert_int_equal(fixture.analysis.total, graph.events[GMON_CPU_NS].total);
    *damage = records.damage;
    *total_ns = fixture.analysis.total ? analysis_total(&fixture.analysis, 1) : 0;
    return true;
}

TEST(all_time_goes_to_the_one_caller_whatever_the_recursion)
{
    AUTO_BUFFER struct buffer file = make_file();
    uint64_t total_ns = 0;
    const char *damage = NULL;
    assert_true(check(buffer_bytes(&file), &total_ns, &damage));
    assert_int_equal(total_ns, 150000000);
    assert_null(damage);
    file.size--;
    assert_true(check(buffer_bytes(&file), &total_ns, &damage));
    assert_contains(damage, "cut off");
}

TEST(text_that_starts_with_the_magic_is_not_taken)
{
    static const char text[] = "gmon_start;main;solve 12\n";
    assert_false(gmon_recognizes((struct bytes){(const uint8_t *)text, sizeof text - 1}));
}

TEST(mutated_files_fail_or_keep_their_sums)
{
    AUTO_BUFFER struct buffer original = make_file();
    uint64_t seed = 5;
    size_t read_count = 0;
    for (int round = 0; round < 1000; round++) {
        size_t size = original.size - (round % 8 ? 0 : random_below(&seed, original.size));
        AUTO_FREE uint8_t *data = memory_resize(NULL, size);
        memcpy(data, original.data, size);
        random_mutate(&seed, data, size);
        uint64_t total_ns;
        const char *damage;
        read_count += check((struct bytes){data, size}, &total_ns, &damage);
    }
    assert_in_range(read_count, 200, 990);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_time_goes_to_the_one_caller_whatever_the_recursion),
        cmocka_unit_test(text_that_starts_with_the_magic_is_not_taken),
        cmocka_unit_test(mutated_files_fail_or_keep_their_sums),
    };
    return cmocka_run_group_tests(tests, open_program, close_program);
}
