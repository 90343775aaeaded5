// The rules of vectors on given code, for other CPUs than this one, and on mutations of such code.
#include "advice/rule.h"
#include "fixture.h"

enum { ADDRESS = 0x100000, MOST_MUTATIONS = 1500 };

// out[i] = in[i] * a + b, four floats at a time
static const char narrow[] = "31c00f100c070f59c80f58ca0f110c064883c0104839d075e9c3";
enum { NARROW_AFTER_MULTIPLY = 9 };

// out[i] = in[i] * a, for doubles
static const char scalar[] = "31c0f20f100cc7f20f59c8f20f110cc64883c0014839d075e9c3";
enum { SCALAR_LOAD = 2, SCALAR_AFTER_LOAD = 7, SCALAR_STORE = 11 };

// A vector loop, and a scalar one with a branch, a sum and a store.
static const char mixed[] = "31c00f100c870f58d94883c0044839c875f0f30f100c87f30f590c860f2fca7704f30f"
                            "58c1f3410f110c804883c0014839d075dec3";

static struct code *begin(struct fixture *fixture, const char *hex, uint64_t vector_bytes)
{
    fixture_init(fixture, "");
    fixture_stack(fixture, "work:7");
    fixture->profile.run.vector_bytes = vector_bytes;
    fixture->profile.run.l1_data_bytes = 32 << 10;
    fixture->profile.run.l2_bytes = 1 << 20;
    struct names *names = &fixture->profile.names;
    struct code code = {arrlast(fixture->profile.frames).module, ADDRESS, .size = strlen(hex) / 2};
    code.bytes = ALLOCATE(uint8_t, code.size);
    for (size_t i = 0; i < code.size; i++)
        code.bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    arrput(code.lines, ((struct code_line){0, arrlast(names->frame_locations)}));
    arrput(names->codes, code);
    return names->codes;
}

static void add_time(struct fixture *fixture, size_t offset, size_t count)
{
    struct names *names = &fixture->profile.names;
    struct stack_builder *builder = &fixture->builder;
    frame_id frame = stack_builder_frame(builder, names->codes->module, ADDRESS + offset);
    if (frame == arrlenu(names->frame_locations))
        arrput(names->frame_locations, names->codes->lines->location);
    stack_id stack = stack_builder_stack(builder, stack_builder_node(builder, 0, frame));
    while (count--)
        series_add(fixture->profile.series, fixture->sample_count++ * FIXTURE_PERIOD_NS, stack, 1,
                   0);
}

static void observe(struct fixture *fixture, size_t offset, uint64_t span_bytes, uint64_t rounds)
{
    access_table_add(&fixture->profile.accesses,
                     (struct access_summary){ADDRESS + offset, fixture->profile.names.codes->module,
                                             100, .span_bytes = span_bytes, .alignment = 8,
                                             .rounds = rounds});
}

// 0 where the rule is silent.
static double saving_of_vectors(struct fixture *fixture)
{
    assert_null(fixture_query(fixture, ""));
    CLEANUP(advice_free) struct advice *list = advice_make(&fixture->analysis);
    array_each (advice, list)
        if (strcmp(advice->rule->id, "scalar-loop") == 0)
            return advice->saving;
    return 0;
}

TEST(width_is_judged_by_the_recorded_cpu)
{
    static const struct {
        uint64_t vector_bytes;
        double saving;
    } rows[] = {{0, 0}, {16, 0}, {32, 0.5}, {64, 0.75}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_FIXTURE struct fixture fixture;
        begin(&fixture, narrow, rows[i].vector_bytes);
        add_time(&fixture, NARROW_AFTER_MULTIPLY, 100);
        assert_float_equal(saving_of_vectors(&fixture), rows[i].saving, 0.001);
    }
}

TEST(short_loops_and_those_that_stream_from_afar_are_let_be)
{
    static const struct {
        size_t sampled;
        uint64_t span_bytes;
        uint64_t rounds;
        double saving;
    } rows[] = {
        {SCALAR_STORE, 8000, 1000, 0.75},
        {SCALAR_AFTER_LOAD, 200000, 1000, 0.75},
        {SCALAR_STORE, 8000, 5, 0},
        {SCALAR_STORE, 80000000, 1000, 0},
        {SCALAR_AFTER_LOAD, 80000000, 1000, 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_FIXTURE struct fixture fixture;
        begin(&fixture, scalar, 32);
        add_time(&fixture, rows[i].sampled, 100);
        observe(&fixture, SCALAR_LOAD, rows[i].span_bytes, rows[i].rounds);
        assert_float_equal(saving_of_vectors(&fixture), rows[i].saving, 0.001);
    }
}

TEST(any_code_on_any_cpu_gets_a_saving_that_is_a_share)
{
    static const uint64_t numbers[] = {0, 1, 32, 64, 4000, UINT64_MAX};
    size_t spoken = 0;
    for (uint64_t seed = 0; seed < MOST_MUTATIONS; seed++) {
        AUTO_FIXTURE struct fixture fixture;
        uint64_t random = seed;
        struct code *code = begin(&fixture, seed % 3 ? mixed : narrow,
                                  numbers[random_below(&random, COUNT_OF(numbers))]);
        for (size_t i = 0; i < seed % 4; i++)
            code->bytes[random_below(&random, code->size)] = (uint8_t)random_below(&random, 256);
        for (size_t i = 0; i < 12; i++) {
            add_time(&fixture, random_below(&random, code->size), 1);
            observe(&fixture, random_below(&random, code->size),
                    numbers[random_below(&random, COUNT_OF(numbers))],
                    numbers[random_below(&random, COUNT_OF(numbers))]);
        }
        double saving = saving_of_vectors(&fixture);
        assert_true(saving >= 0 && saving <= 1);
        spoken += saving > 0;
    }
    assert_true(spoken > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(width_is_judged_by_the_recorded_cpu),
        cmocka_unit_test(short_loops_and_those_that_stream_from_afar_are_let_be),
        cmocka_unit_test(any_code_on_any_cpu_gets_a_saving_that_is_a_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
