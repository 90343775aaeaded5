// pprof files: those that dogfish writes, and those that others may.
#include "fixture.h"
#include "formats/exports/export.h"
#include "formats/foreign.h"
#include "formats/pprof/patterns.h"
#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"

#define END UINT64_C(0x7e57)
// Pairs of a field and its number, none of them packed.
#define PUT(file, field, ...) put(file, field, (const uint64_t[]){__VA_ARGS__, END})

// clang-format off
enum { NONE, SAMPLES, COUNT, WAIT, MS, SPACE, KB, MAIN, SOLVE, MALLOC, MANGLED, FILE_C, THREAD, TID,
       WORKER, DROPPED, STRANGE, LIBRARY };
static const char *const strings[] = {
    "", "samples", "count", "wait", "milliseconds", "space", "kilobytes", "main", "solve", "malloc",
    "_ZN3geo4areaEi", "app.c", "thread", "thread id", "worker", "(__)?malloc|tc_.*", "a{9}",
    "/nonexistent/libx.so"};
// clang-format on

static void put(struct buffer *file, unsigned field, const uint64_t *pairs)
{
    AUTO_BUFFER struct buffer message = {0};
    for (; *pairs != END; pairs += 2) {
        buffer_varint(&message, pairs[0] << WIRE_TYPE_BITS);
        buffer_varint(&message, pairs[1]);
    }
    wire_put_part(file, field, &message);
}

static void put_strings(struct buffer *file)
{
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        wire_put_bytes(file, PPROF_STRING,
                       (struct bytes){(const uint8_t *)strings[i], strlen(strings[i])});
}

// `outer` is 0 unless `function` is inlined.
static void put_location(struct buffer *file, uint64_t id, uint64_t function, uint64_t outer)
{
    AUTO_BUFFER struct buffer location = {0};
    PUT(&location, PPROF_LOCATION_LINE, PPROF_LINE_NUMBER, 7, PPROF_LINE_FUNCTION, function);
    if (outer)
        PUT(&location, PPROF_LOCATION_LINE, PPROF_LINE_FUNCTION, outer);
    wire_put_number(&location, PPROF_LOCATION_ID, id);
    wire_put_part(file, PPROF_LOCATION, &location);
}

// Each function and its location have the id of its name. Location 50 is malloc inlined in solve,
// and 60 has an address only.
static void put_tables(struct buffer *file)
{
    for (uint64_t name = MAIN; name <= MANGLED; name++) {
        put_location(file, name, name, 0);
        PUT(file, PPROF_FUNCTION, name == MANGLED ? PPROF_FUNCTION_SYMBOL : PPROF_FUNCTION_NAME,
            name, PPROF_FUNCTION_FILE, FILE_C, PPROF_FUNCTION_ID, name);
    }
    put_location(file, 50, MALLOC, SOLVE);
    PUT(file, PPROF_LOCATION, PPROF_LOCATION_ID, 60, PPROF_LOCATION_MAPPING, 1 << 30,
        PPROF_LOCATION_ADDRESS, 0x7100);
    PUT(file, PPROF_MAPPING, PPROF_MAPPING_ID, 1 << 30, PPROF_MAPPING_START, 0x7000,
        PPROF_MAPPING_LIMIT, 0x8000, PPROF_MAPPING_FILE, LIBRARY);
    put_strings(file);
}

static void put_type(struct buffer *file, uint64_t name, uint64_t unit)
{
    PUT(file, PPROF_SAMPLE_TYPE, PPROF_TYPE_UNIT, unit, PPROF_TYPE_NAME, name);
}

enum { AT = PPROF_SAMPLE_LOCATION, VALUE = PPROF_SAMPLE_VALUE };

static struct error *load(struct fixture *fixture, const struct buffer *file)
{
    *fixture = (struct fixture){0};
    profile_init(&fixture->profile);
    return foreign_read_bytes(buffer_bytes(file), "test.pb", &fixture->profile);
}

static void expect_refusal(const struct buffer *file, const char *part)
{
    AUTO_FIXTURE struct fixture fixture;
    assert_error(load(&fixture, file), part);
}

static struct buffer make_rich_file(void)
{
    struct buffer file = {0};
    PUT(&file, PPROF_SAMPLE, VALUE, 2, AT, 50, VALUE, 3, AT, MAIN, VALUE, 4);
    PUT(&file, PPROF_SAMPLE, AT, 60, AT, MANGLED, AT, MAIN, VALUE, 1, VALUE, 5, VALUE,
        (uint64_t)-8);
    put_type(&file, SAMPLES, COUNT);
    put_type(&file, WAIT, MS);
    put_tables(&file);
    put_type(&file, SPACE, KB);
    wire_put_number(&file, 99, 1); // of a later version
    return file;
}

TEST(fields_come_in_any_order_and_each_type_is_a_metric)
{
    AUTO_BUFFER struct buffer file = make_rich_file();
    AUTO_FIXTURE struct fixture fixture;
    assert_ok(load(&fixture, &file));
    assert_string_equal(fixture_folded(&fixture, ""), "main;solve;malloc 4096\n");
    assert_int_equal(fixture.analysis.metric.unit, METRIC_BYTES);
    fixture_expect_notices(&fixture, "negative-costs", "1 cost below zero");
    assert_string_equal(fixture_folded(&fixture, "--metric=wait"),
                        "main;geo::area;[libx.so] 5000000\nmain;solve;malloc 3000000\n");
    assert_int_equal(fixture.analysis.metric.unit, METRIC_NS);
    assert_string_equal(fixture_folded(&fixture, "--metric=samples"),
                        "main;geo::area;[libx.so] 1\nmain;solve;malloc 2\n");
}

TEST(the_file_may_name_its_default_and_repeat_a_name)
{
    AUTO_BUFFER struct buffer file = {0};
    put_tables(&file);
    put_type(&file, WAIT, MS);
    put_type(&file, WAIT, COUNT);
    wire_put_number(&file, PPROF_DEFAULT_TYPE, WAIT);
    PUT(&file, PPROF_SAMPLE, AT, MAIN, VALUE, 1, VALUE, 2);
    AUTO_FIXTURE struct fixture fixture;
    assert_ok(load(&fixture, &file));
    assert_string_equal(fixture_folded(&fixture, ""), "main 1000000\n");
    assert_string_equal(fixture_folded(&fixture, "--metric=wait-2"), "main 2\n");
    assert_true(fixture.profile.lacks_threads);
}

TEST(labels_tell_threads)
{
    AUTO_BUFFER struct buffer file = {0}, sample = {0};
    put_type(&file, SAMPLES, COUNT);
    put_tables(&file);
    PUT(&file, PPROF_SAMPLE, AT, MAIN, VALUE, 1);
    wire_put_number(&sample, AT, SOLVE);
    wire_put_number(&sample, VALUE, 2);
    PUT(&sample, PPROF_SAMPLE_LABEL, PPROF_LABEL_KEY, THREAD, PPROF_LABEL_TEXT, WORKER);
    PUT(&sample, PPROF_SAMPLE_LABEL, PPROF_LABEL_KEY, TID, PPROF_LABEL_NUMBER, 77);
    PUT(&sample, PPROF_SAMPLE_LABEL, PPROF_LABEL_KEY, SPACE, PPROF_LABEL_NUMBER, 16);
    wire_put_part(&file, PPROF_SAMPLE, &sample);
    AUTO_FIXTURE struct fixture fixture;
    assert_ok(load(&fixture, &file));
    assert_string_equal(fixture_folded(&fixture, "--thread=worker"), "solve 2\n");
    assert_string_equal(fixture_folded(&fixture, "--thread=77"), "solve 2\n");
    assert_string_equal(fixture_folded(&fixture, ""), "main 1\nsolve 2\n");
    assert_string_equal(fixture_folded(&fixture, "--process=libx.so"), "main 1\nsolve 2\n");
    assert_false(fixture.profile.lacks_threads);
}

TEST(frames_are_dropped_as_the_file_asks)
{
    for (uint64_t pattern = DROPPED; pattern <= STRANGE; pattern++) {
        AUTO_BUFFER struct buffer file = {0};
        put_type(&file, SAMPLES, COUNT);
        put_tables(&file);
        wire_put_number(&file, PPROF_DROP_FRAMES, pattern);
        PUT(&file, PPROF_SAMPLE, AT, MANGLED, AT, MALLOC, AT, MAIN, VALUE, 1);
        PUT(&file, PPROF_SAMPLE, AT, MANGLED, AT, 50, AT, MAIN, VALUE, 2);
        PUT(&file, PPROF_SAMPLE, AT, SOLVE, AT, MALLOC, VALUE, 4);
        AUTO_FIXTURE struct fixture fixture;
        assert_ok(load(&fixture, &file));
        assert_contains(fixture_folded(&fixture, ""), pattern == DROPPED
                                                          ? "main 1\nmain;solve 2\nmalloc;solve 4\n"
                                                          : "main;malloc;geo::area 1\n");
        fixture_expect_notices(&fixture, pattern == DROPPED ? "" : "frames-not-dropped", "");
    }
}

TEST(patterns_match_whole_names_without_parameters)
{
    CLEANUP(array_free_strings) char **patterns = NULL;
    assert_true(patterns_compile("runtime\\..*|operator new(\\[\\])?|(a|b)_.", &patterns));
    const char *const matches[] = {"runtime.gc", "operator new[](unsigned long)", ".b_x"};
    const char *const others[] = {"runtimes", "operator newer", "a_xy", "ab_x"};
    for (size_t i = 0; i < COUNT_OF(matches); i++)
        assert_true(patterns_match(patterns, matches[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(patterns_match(patterns, others[i]));
    const char *const refused[] = {
        "a+", "((a))", "(a", "a)", "\\d", "a\\", "(a)?(a)?(a)?(a)?(a)?(a)?(a)?(a)?(a)?"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(patterns_compile(refused[i], &patterns));
}

TEST(bad_samples_are_counted_and_bad_tables_refused)
{
    AUTO_BUFFER struct buffer file = {0};
    put_type(&file, SAMPLES, COUNT);
    put_tables(&file);
    PUT(&file, PPROF_SAMPLE, AT, MAIN, VALUE, INT64_MAX);
    PUT(&file, PPROF_SAMPLE, AT, 999, VALUE, 1);
    PUT(&file, PPROF_SAMPLE, AT, MAIN, VALUE, 1, VALUE, 1);
    PUT(&file, PPROF_SAMPLE, AT, SOLVE, VALUE, 1);
    AUTO_FIXTURE struct fixture fixture;
    assert_ok(load(&fixture, &file));
    assert_string_equal(fixture_folded(&fixture, ""), "main 9223372036854775807\n");
    fixture_expect_notices(&fixture, "unreadable", "3 samples");
    fixture_expect_notices(&fixture, "unreadable", "sample 2: one of its locations is missing");

    size_t size = file.size--;
    expect_refusal(&file, "cut off");
    file.size = size;
    wire_put_number(&file, PPROF_COMMENT, 999);
    expect_refusal(&file, "strings that it does not hold");
    file.size = size;
    put_tables(&file);
    expect_refusal(&file, "used twice");
}

TEST(a_long_name_cannot_be_used_without_end)
{
    AUTO_BUFFER struct buffer file = {0}, name = {0};
    put_type(&file, SAMPLES, COUNT);
    put_tables(&file);
    PUT(&file, PPROF_SAMPLE, AT, MAIN, VALUE, 1);
    buffer_repeat(&name, 'x', 100000);
    wire_put_part(&file, PPROF_STRING, &name);
    for (uint64_t id = 100; id < 4000; id++)
        PUT(&file, PPROF_MAPPING, PPROF_MAPPING_ID, id, PPROF_MAPPING_FILE, COUNT_OF(strings));
    expect_refusal(&file, "over 1,024 times its size");
}

TEST(text_is_not_taken_for_pprof)
{
    const char *const texts[] = {"\n\nmain;solve 3\n", "hash;hash 1\n", "\r\n\r\n\"\"\n", "p1h1x1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(
            pprof_format.recognizes((struct bytes){(const uint8_t *)texts[i], strlen(texts[i])}));
}

TEST(mutated_files_fail_or_can_be_queried)
{
    AUTO_BUFFER struct buffer original = make_rich_file();
    wire_put_number(&original, PPROF_DROP_FRAMES, DROPPED);
    uint64_t seed = 11;
    size_t read_count = 0;
    for (int round = 0; round < 3000; round++) {
        size_t size = original.size - (round % 8 ? 0 : random_below(&seed, original.size));
        AUTO_BUFFER struct buffer file = {memory_resize(NULL, size), size, size};
        memcpy(file.data, original.data, size);
        random_mutate(&seed, file.data, size);
        AUTO_FIXTURE struct fixture fixture;
        struct error *error = load(&fixture, &file);
        if (!error) {
            assert_ok(fixture_query(&fixture, ""));
            assert_int_equal(fixture.analysis.total, fixture.analysis.filter.series->weight);
            read_count++;
        }
        error_free(error);
    }
    assert_in_range(read_count, 100, 2900);
}

static void export_and_load(struct fixture *from, const char *query, struct export_options options,
                            struct fixture *to)
{
    assert_ok(fixture_query(from, query));
    AUTO_BUFFER struct buffer file = {0};
    FILE *out = open_memstream((char **)&file.data, &file.size);
    assert_ok(pprof_export.write(&from->analysis, &options, out));
    fclose(out);
    assert_ok(load(to, &file));
}

TEST(an_export_has_the_query_applied)
{
    const char *const queries[] = {"--metric=cpu-ns",      "--thread=worker", "--charge=b",
                                   "--collapse-recursion", "--from=0.004",    "--charge-no-debug"};
    for (uint64_t seed = 0; seed < 60; seed++) {
        AUTO_FIXTURE struct fixture before, after;
        AUTO_FREE char *stacks = fixture_random_stacks(seed);
        fixture_init(&before, stacks);
        fixture_add(&before, "a>b>c;b>a 9\n[truncated];b 2 thread=2");
        const char *query = queries[seed % COUNT_OF(queries)];
        export_and_load(&before, query, (struct export_options){0}, &after);
        assert_string_equal(fixture_folded(&after, ""), fixture_folded(&before, query));
        assert_string_equal(after.analysis.metric.name, before.analysis.metric.name);
        assert_int_equal(after.analysis.metric.unit, before.analysis.metric.unit);
    }
}

TEST(an_export_keeps_inlining_lines_threads_and_remarks)
{
    AUTO_FIXTURE struct fixture before, after;
    fixture_init(&before, "main:3;solve:12>dot:5 4 thread=2\nmain:4;libm.so.6!cos 1 thread=3");
    AUTO_ARRAY char **remarks = NULL;
    arrput(remarks, "Much was\nlost.");
    export_and_load(&before, "", (struct export_options){.shows_threads = true, .remarks = remarks},
                    &after);
    assert_string_equal(fixture_folded(&after, "--process=tool --charge-library=libm"),
                        "helper-103;main 1\n");
    assert_string_equal(fixture_folded(&after, "--thread=102"), "worker-102;main;solve;dot 4\n");
    fixture_expect_notices(&after, "query comment", "The file says: Much was");

    const struct profile *profile = &after.profile;
    const struct names *names = &profile->names;
    struct node leaf = profile->nodes[profile->stacks[profile->series[1].stack[0]]];
    struct location inner = names->locations[names->frame_locations[leaf.frame]];
    assert_int_equal(inner.line, 5);
    assert_int_equal(names->locations[inner.inlined_at].line, 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_come_in_any_order_and_each_type_is_a_metric),
        cmocka_unit_test(the_file_may_name_its_default_and_repeat_a_name),
        cmocka_unit_test(labels_tell_threads),
        cmocka_unit_test(frames_are_dropped_as_the_file_asks),
        cmocka_unit_test(patterns_match_whole_names_without_parameters),
        cmocka_unit_test(bad_samples_are_counted_and_bad_tables_refused),
        cmocka_unit_test(a_long_name_cannot_be_used_without_end),
        cmocka_unit_test(text_is_not_taken_for_pprof),
        cmocka_unit_test(mutated_files_fail_or_can_be_queried),
        cmocka_unit_test(an_export_has_the_query_applied),
        cmocka_unit_test(an_export_keeps_inlining_lines_threads_and_remarks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
