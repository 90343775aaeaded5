// The rules of arithmetic on given code, with samples that no machine without counters could take.
#include "advice/rule.h"
#include "fixture.h"

enum { ADDRESS = 0x100000, MOST_MUTATIONS = 1500 };

// for (i = 0; i != n; i++) if (bytes[i] > 127) *last = i;
static const char picks[] = "31c0803c077f760289064883c0014839d075efc3";
enum { PICKS_BRANCH = 6, PICKS_STORE = 8, PICKS_JOIN = 10, PICKS_END = 14 };

// do { sum += node->value / divisor; } while ((node = node->next));
static const char chases[] = "f20f104f08488b3ff20f5ec8f20f58d14885ff75ebc3";
enum { CHASES_AFTER_LOAD = 5, CHASES_AFTER_DIVISION = 12 };

// do { x = *p++; sum += x / (x + bias); } while (p != end);
static const char divides[] = "f20f100f4883c7080f28d9f20f58d8f20f5ecbf20f58d14839f775e4c3";
enum { DIVIDES_AFTER_ADD = 8, DIVIDES_AFTER_DIVISION = 19 };

// do x /= *p++; while (p != end);
static const char streams[] = "f20f5e074883c7084839f775f3c3";
enum { STREAMS_AFTER_DIVISION = 4 };

// Roots, conversions and both kinds of division, through a slot, to mutate.
static const char mixes[] = "f30f5a07f20f51c0f20f114424f8f20f5ec1f20f5e4424f8f20f5ac0f30f1107"
                            "4889c8489948f7fe660f2fc177044883c1014883c7044c39c775c5c3";

// Gives the fixture one function, of this code.
static struct code *begin(struct fixture *fixture, const char *hex)
{
    fixture_init(fixture, "");
    fixture_stack(fixture, "work:7");
    struct names *names = &fixture->profile.names;
    location_id location = arrlast(names->frame_locations);
    struct code code = {arrlast(fixture->profile.frames).module, ADDRESS, .size = strlen(hex) / 2};
    code.bytes = ALLOCATE(uint8_t, code.size);
    for (size_t i = 0; i < code.size; i++)
        code.bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    arrput(code.lines, ((struct code_line){0, location}));
    arrput(names->codes, code);
    return &arrlast(names->codes);
}

static stack_id stack_at(struct fixture *fixture, size_t offset)
{
    struct names *names = &fixture->profile.names;
    frame_id frame = stack_builder_frame(&fixture->builder, names->codes->module, ADDRESS + offset);
    if (frame == arrlenu(names->frame_locations))
        arrput(names->frame_locations, names->codes->lines->location);
    return stack_builder_stack(&fixture->builder, stack_builder_node(&fixture->builder, 0, frame));
}

static void add_time(struct fixture *fixture, size_t offset, size_t count)
{
    while (count--)
        series_add(fixture->profile.series, fixture->sample_count++ * FIXTURE_PERIOD_NS,
                   stack_at(fixture, offset), 1, 0);
}

static size_t add_event(struct fixture *fixture, const char *name,
                        enum counting_precision precision)
{
    return profile_add_counted(&fixture->profile, name,
                               (struct counting){.precision = precision, .period = 1000});
}

static void add_count(struct fixture *fixture, size_t event, size_t offset, uint64_t weight)
{
    series_add_weighted(&fixture->profile.series[event], 0, stack_at(fixture, offset), 1, 0,
                        weight);
}

static struct advice *advise(struct fixture *fixture)
{
    assert_null(fixture_query(fixture, ""));
    return advice_make(&fixture->analysis);
}

static const struct advice *find(const struct advice *list, const char *rule)
{
    array_each (advice, list)
        if (strcmp(advice->rule->id, rule) == 0)
            return advice;
    return NULL;
}

TEST(misses_that_skid_are_put_on_their_branch_and_weighed_in_time)
{
    AUTO_FIXTURE struct fixture fixture;
    begin(&fixture, picks);
    add_time(&fixture, PICKS_END, 100);
    size_t misses = add_event(&fixture, "branch-misses", PRECISION_ANY_SKID);
    add_count(&fixture, misses, PICKS_STORE, 3000000);
    add_count(&fixture, misses, PICKS_JOIN, 2000000);
    CLEANUP(advice_free) struct advice *list = advise(&fixture);
    const struct advice *advice = find(list, "unpredictable-branch");
    assert_non_null(advice);
    assert_int_equal(advice->place.address, ADDRESS + PICKS_BRANCH);
    assert_true(advice->is_likely);
    assert_float_equal(advice->saving, 0.35, 0.011);
}

TEST(precise_misses_are_weighed_in_cycles)
{
    AUTO_FIXTURE struct fixture fixture;
    begin(&fixture, picks);
    fixture.profile.series->period_ns = 0;
    size_t cycles = add_event(&fixture, "cycles:u", PRECISION_NO_SKID);
    for (int i = 0; i < 100; i++)
        add_count(&fixture, cycles, PICKS_END, 10000);
    add_count(&fixture, add_event(&fixture, "branch-misses:u", PRECISION_NO_SKID), PICKS_BRANCH,
              10000);
    CLEANUP(advice_free) struct advice *list = advise(&fixture);
    const struct advice *advice = find(list, "unpredictable-branch");
    assert_non_null(advice);
    assert_false(advice->is_likely);
    assert_float_equal(advice->saving, 0.2, 0.001);
}

TEST(misses_without_a_clock_have_no_gain)
{
    AUTO_FIXTURE struct fixture fixture;
    begin(&fixture, picks);
    fixture.profile.series->period_ns = 0;
    add_count(&fixture, add_event(&fixture, "branch-misses", PRECISION_NO_SKID), PICKS_BRANCH,
              9000);
    CLEANUP(advice_free) struct advice *list = advise(&fixture);
    assert_int_equal(arrlenu(list), 1);
    assert_int_equal(list->basis, ADVICE_UNMEASURED);
}

static bool speaks_of_chase(size_t after_load)
{
    AUTO_FIXTURE struct fixture fixture;
    begin(&fixture, chases);
    add_time(&fixture, CHASES_AFTER_LOAD, after_load);
    add_time(&fixture, CHASES_AFTER_DIVISION, 100 - after_load);
    CLEANUP(advice_free) struct advice *list = advise(&fixture);
    return find(list, "fp-division");
}

static bool speaks_of_stream(uint64_t misses)
{
    AUTO_FIXTURE struct fixture fixture;
    begin(&fixture, streams);
    add_time(&fixture, STREAMS_AFTER_DIVISION, 100);
    add_count(&fixture, add_event(&fixture, "cache-misses", PRECISION_NO_SKID), 0, misses);
    CLEANUP(advice_free) struct advice *list = advise(&fixture);
    return find(list, "fp-division");
}

TEST(a_division_is_let_be_where_samples_or_counters_show_a_wait_for_memory)
{
    assert_true(speaks_of_chase(10));
    assert_false(speaks_of_chase(70));
    assert_true(speaks_of_stream(1000));
    assert_false(speaks_of_stream(5000000));
}

TEST(a_divisor_that_changes_needs_a_larger_share)
{
    for (size_t share = 6; share <= 60; share *= 10) {
        AUTO_FIXTURE struct fixture fixture;
        begin(&fixture, divides);
        add_time(&fixture, DIVIDES_AFTER_DIVISION, share);
        add_time(&fixture, DIVIDES_AFTER_ADD, 100 - share);
        CLEANUP(advice_free) struct advice *list = advise(&fixture);
        const struct advice *advice = find(list, "fp-division");
        assert_int_equal(advice != NULL, share == 60);
        assert_false(advice && strstr(advice->evidence, "invariant"));
    }
}

TEST(any_code_gets_advice_that_is_whole)
{
    for (uint64_t seed = 0; seed < MOST_MUTATIONS; seed++) {
        AUTO_FIXTURE struct fixture fixture;
        struct code *code = begin(&fixture, seed % 4 ? mixes : picks);
        uint64_t random = seed;
        for (size_t i = 0; i < seed % 5; i++)
            code->bytes[random_below(&random, code->size)] = (uint8_t)random_below(&random, 256);
        size_t misses = add_event(&fixture, "branch-misses", PRECISION_ANY_SKID);
        for (size_t i = 0; i < 12; i++) {
            add_time(&fixture, random_below(&random, code->size), 1);
            add_count(&fixture, misses, random_below(&random, code->size), 100000);
        }
        CLEANUP(advice_free) struct advice *list = advise(&fixture);
        array_each (advice, list) {
            assert_true(advice->finding && advice->fix);
            assert_true(advice->saving >= 0 && advice->saving <= 1);
            assert_true(!advice->is_likely || strstr(advice->finding, "ikely"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(misses_that_skid_are_put_on_their_branch_and_weighed_in_time),
        cmocka_unit_test(precise_misses_are_weighed_in_cycles),
        cmocka_unit_test(misses_without_a_clock_have_no_gain),
        cmocka_unit_test(a_division_is_let_be_where_samples_or_counters_show_a_wait_for_memory),
        cmocka_unit_test(a_divisor_that_changes_needs_a_larger_share),
        cmocka_unit_test(any_code_gets_advice_that_is_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
