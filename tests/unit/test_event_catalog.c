// Names of events, on made-up machines. The numbers expected are those of perf_event_open(2), of
// the kernel's sysfs ABI and of the vendors' manuals, written out.
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "capture/events/catalog.h"
#include "unit.h"

static char root[] = "/tmp/dogfish-sysfs-XXXXXX";
static struct event_catalog *plain, *hybrid, *bare;
static struct named_event event;

#define DEVICES "/bus/event_source/devices/"

static const char *const files[][2] = {
    {"plain" DEVICES "cpu/type", "4"},
    {"plain" DEVICES "cpu/format/event", "config:0-7,32-35"},
    {"plain" DEVICES "cpu/format/umask", "config:8-15"},
    {"plain" DEVICES "cpu/format/inv", "config:23"},
    {"plain" DEVICES "cpu/format/ldlat", "config1:0-15"},
    {"plain" DEVICES "cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3"},
    {"plain" DEVICES "uncore_imc_0/type", "14"},
    {"plain" DEVICES "uncore_imc_0/cpumask", "0,28"},
    {"plain" DEVICES "uncore_imc_0/events/cas_count_read", "config=0x304"},
    {"plain" DEVICES "uncore_imc_1/type", "15"},
    {"plain" DEVICES "uncore_imc_1/cpumask", "0,28"},
    {"plain" DEVICES "uncore_imc_1/events/cas_count_read", "config=0x304"},
    {"plain" DEVICES "uncore_imc_1/events/cas_count_read.scale", "6.103515625e-5"},
    {"plain" DEVICES "uncore_imc_1/events/cas_count_read.unit", "MiB"},
    {"plain" DEVICES "uncore_imc_free_running_0/type", "16"},
    {"plain/kernel/tracing/events/sched/sched_switch/id", "316"},
    {"plain/kernel/tracing/events/sched/enable", "0"},
    {"hybrid" DEVICES "cpu_core/type", "4"},
    {"hybrid" DEVICES "cpu_core/cpus", "0-11"},
    {"hybrid" DEVICES "cpu_atom/type", "10"},
    {"hybrid" DEVICES "cpu_atom/cpus", "12-19"},
};

static struct event_catalog *open_machine(const char *name)
{
    AUTO_FREE char *path = memory_format("%s/%s", root, name);
    return event_catalog_open(path);
}

static int set_up(UNUSED void **state)
{
    assert_non_null(mkdtemp(root));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO_FREE char *path = memory_format("%s/%s", root, files[i][0]);
        for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        FILE *file = fopen(path, "we");
        fprintf(file, "%s\n", files[i][1]);
        fclose(file);
    }
    setenv("LIBPFM_FORCE_PMU", "skl", true);
    plain = open_machine("plain");
    hybrid = open_machine("hybrid");
    bare = open_machine("bare");
    return 0;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *place)
{
    return remove(path);
}

static int tear_down(UNUSED void **state)
{
    named_event_deinit(&event);
    event_catalog_close(plain);
    event_catalog_close(hybrid);
    event_catalog_close(bare);
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static struct error *resolve(struct event_catalog *catalog, const char *name)
{
    named_event_deinit(&event);
    return event_catalog_resolve(catalog, name, &event);
}

TEST(names_become_the_documented_attributes)
{
    static const struct {
        const char *typed, *name;
        uint32_t type;
        uint64_t config, config1, config2;
    } cases[] = {
        {"CPU-Cycles", "cycles", 0, 0},
        {"instructions:pp", "instructions", 0, 1},
        {"cache-references", "cache-references", 0, 2},
        {"cache-misses:u", "cache-misses:u", 0, 3},
        {"branch-instructions", "branches", 0, 4},
        {"branch-misses", "branch-misses", 0, 5},
        {"stalled-cycles-frontend", "stalled-cycles-frontend", 0, 7},
        {"stalled-cycles-backend", "stalled-cycles-backend", 0, 8},
        {"task-clock", "task-clock", 1, 1},
        {"faults", "page-faults", 1, 2},
        {"cs", "context-switches", 1, 3},
        {"Sched:sched_switch", "sched:sched_switch", 2, 316},
        {"l1-dcache-load-misses", "L1-dcache-load-misses", 3, 0x10000},
        {"LLC-loads", "LLC-loads", 3, 0x2},
        {"dTLB-store-misses", "dTLB-store-misses", 3, 0x10103},
        {"r01c2", "r01c2", 4, 0x1c2},
        {"cpu/event=0x1a0,umask=2,inv/k", "cpu/event=0x1a0,umask=2,inv/:k", 4, 0x1008002a0},
        {"cpu/mem-loads,ldlat=30,name=Slow/", "Slow", 4, 0x1cd, 30},
        {"cpu/r1a/", "cpu/r1a/", 4, 0x1a},
        {"mem-loads", "mem-loads", 4, 0x1cd, 3},
        {"MEM_LOAD_RETIRED:L3_MISS", "MEM_LOAD_RETIRED:L3_MISS", 4, 0x20d1},
        {"mem_load_retired.l3_miss:u", "mem_load_retired.l3_miss:u", 4, 0x20d1},
        {"mem:0x1000/8:w:u", "mem:0x1000/8:w:u", 5, 0, 0x1000, 8},
        {"mem:0x1002", "mem:0x1002", 5, 0, 0x1002, 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(resolve(plain, cases[i].typed));
        assert_string_equal(event.name, cases[i].name);
        assert_int_equal(arrlenu(event.parts), 1);
        assert_int_equal(event.parts[0].attributes.type, cases[i].type);
        assert_int_equal(event.parts[0].attributes.config, cases[i].config);
        assert_int_equal(event.parts[0].attributes.config1, cases[i].config1);
        assert_int_equal(event.parts[0].attributes.config2, cases[i].config2);
    }
}

TEST(modifiers_choose_levels_and_precision)
{
    assert_ok(resolve(plain, "cycles:upp"));
    const struct perf_event_attr *attributes = &event.parts[0].attributes;
    assert_true(attributes->exclude_kernel && !attributes->exclude_user);
    assert_int_equal(attributes->precise_ip, 2);
    assert_ok(resolve(plain, "cycles:k"));
    attributes = &event.parts[0].attributes;
    assert_true(!attributes->exclude_kernel && attributes->exclude_user);
}

TEST(a_hybrid_cpu_has_a_part_for_each_kind_of_core)
{
    assert_ok(resolve(hybrid, "instructions"));
    assert_int_equal(arrlenu(event.parts), 2);
    assert_int_equal(event.parts[0].attributes.config, 0xa00000001);
    assert_int_equal(event.parts[1].attributes.config, 0x400000001);
    assert_true(event_part_is_on_cpu(&event.parts[0], 12));
    assert_false(event_part_is_on_cpu(&event.parts[1], 12));
    assert_ok(resolve(hybrid, "cpu_atom/cycles/"));
    assert_int_equal(arrlenu(event.parts), 1);
    assert_int_equal(event.parts[0].attributes.config, 0xa00000000);
    assert_ok(resolve(hybrid, "r3c"));
    assert_int_equal(event.parts[0].attributes.type, 10);
}

TEST(memory_controllers_are_parts_of_one_event)
{
    assert_ok(resolve(plain, "uncore_imc/cas_count_read/"));
    assert_int_equal(arrlenu(event.parts), 2);
    assert_int_equal(event.parts[1].scope, SCOPE_PACKAGE);
    assert_int_equal(event.parts[1].attributes.type, 15);
    assert_int_equal(event.parts[1].cpus[1], 28);
    assert_string_equal(event.unit, "MiB");
    assert_true(event.scale * (1 << 20) == 64);
}

TEST(what_a_machine_lacks_is_absent_and_no_error)
{
    static const char *const cases[][2] = {{"cycles", "no hardware counters"},
                                           {"MEM_LOAD_RETIRED:L3_MISS", "no hardware counters"},
                                           {"uncore_imc/cas_count_read/", "no PMU"},
                                           {"sched:sched_switch", "tracefs"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(resolve(bare, cases[i][0]));
        assert_null(event.parts);
        assert_contains(event.absence, cases[i][1]);
    }
}

TEST(mistakes_get_the_nearest_name)
{
    assert_error(resolve(plain, "cylces"), "Did you mean 'cycles'?");
    assert_error(resolve(plain, "sched:sched_swich"), "'sched:sched_switch'");
    assert_error(resolve(plain, "MEM_LOAD_RETIRED:L3_MIS"), "'MEM_LOAD_RETIRED:L3_MISS'");
    assert_error(resolve(plain, "cpu/umsk=1/"), "'umask'");
    assert_error(resolve(plain, "cpu/umask=256/"), "only 8 bits");
    assert_error(resolve(plain, "cpu/event=1"), "malformed");
    assert_error(resolve(plain, "mem:0x1000/3"), "malformed");
}

TEST(lists_split_at_the_right_commas)
{
    CLEANUP(named_events_free) struct named_event *events = NULL;
    assert_ok(event_catalog_resolve_list(
        plain, "mem:0x10/4:w,cpu/event=1,umask=2/u, {cycles,instructions},cpu-cycles\r\n",
        &events));
    assert_int_equal(arrlenu(events), 4);
    assert_string_equal(events[1].spelling, "cpu/event=1,umask=2/u");
    assert_true(!events[1].group && events[2].group && events[2].group == events[3].group);
    assert_error(event_catalog_resolve_list(plain, "{cs", &events), "braces");
    assert_error(event_catalog_resolve_list(plain, " , ", &events), "empty");
}

TEST(search_puts_names_before_descriptions)
{
    struct event_entry *entries = event_catalog_search(plain, "BRANCH mispredicted");
    assert_true(arrlenu(entries) > 1);
    assert_string_equal(entries[0].name, "MISPREDICTED_BRANCH_RETIRED");
    assert_string_equal(entries[1].name, "branch-misses");
    event_entries_free(&entries);
    entries = event_catalog_search(plain, "cas_count");
    assert_int_equal(arrlenu(entries), 1);
    assert_string_equal(entries[0].name, "uncore_imc/cas_count_read/");
    event_entries_free(&entries);
}

TEST(mutated_lists_give_events_or_an_error)
{
    uint64_t seed = 7;
    for (int round = 0; round < 300; round++) {
        char list[] = "{cycles:up,cpu/mem-loads,ldlat=0x1e/k},mem:0x10/4:w,r1c2,sched:sched_switch";
        random_mutate(&seed, (uint8_t *)list, sizeof list - 1);
        CLEANUP(named_events_free) struct named_event *events = NULL;
        struct error *error = event_catalog_resolve_list(plain, list, &events);
        assert_true(error || events);
        array_each (resolved, events)
            assert_true(!resolved->parts != !resolved->absence);
        error_free(error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_become_the_documented_attributes),
        cmocka_unit_test(modifiers_choose_levels_and_precision),
        cmocka_unit_test(a_hybrid_cpu_has_a_part_for_each_kind_of_core),
        cmocka_unit_test(memory_controllers_are_parts_of_one_event),
        cmocka_unit_test(what_a_machine_lacks_is_absent_and_no_error),
        cmocka_unit_test(mistakes_get_the_nearest_name),
        cmocka_unit_test(lists_split_at_the_right_commas),
        cmocka_unit_test(search_puts_names_before_descriptions),
        cmocka_unit_test(mutated_lists_give_events_or_an_error),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
