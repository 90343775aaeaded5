// The topology and the memory controllers of made-up machines.
#include <ftw.h>
#include <stdio.h>

#include "base/file.h"
#include "capture/memory_events.h"
#include "capture/topology.h"
#include "model/formula_set.h"
#include "unit.h"

static char root[32];

static PRINTF_LIKE(2) void put(const char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *name = memory_format_list(format, arguments);
    va_end(arguments);
    AUTO_FREE char *path = memory_format("%s/%s", root, name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = memory_require(fopen(path, "we"));
    fprintf(file, "%s\n", text);
    assert_int_equal(fclose(file), 0);
}

static int make_root(UNUSED void **state)
{
    snprintf(root, sizeof root, "/tmp/dogfish-test-XXXXXX");
    return !mkdtemp(root);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *place)
{
    return remove(path);
}

static int remove_root(UNUSED void **state)
{
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put_cache(unsigned cpu, int index, const char *type, const char *size,
                      const char *sharers)
{
    put((const char *[]){"1", "2", "3"}[index], "cpu/cpu%u/cache/index%d/level", cpu, index);
    put(type, "cpu/cpu%u/cache/index%d/type", cpu, index);
    put(size, "cpu/cpu%u/cache/index%d/size", cpu, index);
    put(sharers, "cpu/cpu%u/cache/index%d/shared_cpu_list", cpu, index);
    put("64", "cpu/cpu%u/cache/index%d/coherency_line_size", cpu, index);
}

// One large core with two threads, and two small ones that share their second level.
TEST(a_hybrid_processor)
{
    static const char *const siblings[] = {"0-1", "0-1", "2", "3"};
    AUTO_ARRAY uint32_t *cpus = NULL;
    CLEANUP(run_deinit) struct run run = {0};
    for (unsigned cpu = 0; cpu < COUNT_OF(siblings); cpu++)
        arrput(cpus, cpu);
    topology_describe(root, cpus, &run);
    assert_int_equal(run.core_count + run.all_caches_bytes, 0);
    assert_null(run.caches);

    for (unsigned cpu = 0; cpu < COUNT_OF(siblings); cpu++) {
        put(siblings[cpu], "cpu/cpu%u/topology/thread_siblings_list", cpu);
        put("0", "cpu/cpu%u/topology/physical_package_id", cpu);
        put_cache(cpu, 0, "Data", cpu < 2 ? "48K" : "32K", siblings[cpu]);
        put_cache(cpu, 1, "Unified", cpu < 2 ? "1280K" : "2048K", cpu < 2 ? "0-1" : "2-3");
        put_cache(cpu, 2, "Unified", "12288K", "0-3");
    }
    put("0-1", "node/online");
    topology_describe(root, cpus, &run);
    assert_string_equal(run.caches, "L1d 48 KiB and 2 × 32 KiB, L2 2 MiB and 1.25 MiB, L3 12 MiB");
    assert_int_equal(run.core_count, 3);
    assert_int_equal(run.package_count, 1);
    assert_int_equal(run.node_count, 2);
    assert_int_equal(run.cache_line_bytes, 64);
    assert_int_equal(run.l1_data_bytes, 48 << 10);
    assert_int_equal(run.l3_bytes, 12 << 20);
}

#define PMU "bus/event_source/devices/%s/"

static void put_controller(const char *pmu, const char *type, const char *mask, const char *bits)
{
    put(type, PMU "type", pmu);
    put("0", PMU "cpumask", pmu);
    put("config:0-7", PMU "format/event", pmu);
    put(bits, PMU "format/%s", pmu, mask);
}

static void expect_controllers(size_t count, uint64_t read_config, uint64_t write_config)
{
    struct event_catalog *catalog = event_catalog_open(root);
    CLEANUP(named_events_free) struct named_event *events = NULL;
    memory_events_add(catalog, &events);
    event_catalog_close(catalog);
    assert_int_equal(arrlenu(events), count ? 2 : 0);
    array_each (event, events) {
        assert_string_equal(event->name,
                            event == events ? EVENT_MEMORY_READ : EVENT_MEMORY_WRITTEN);
        assert_float_equal(event->scale, 64, 1e-6);
        assert_int_equal(arrlenu(event->parts), count);
        assert_int_equal(event->parts->attributes.config,
                         event == events ? read_config : write_config);
    }
}

TEST(memory_controllers_count_in_bytes)
{
    expect_controllers(0, 0, 0);
    put_controller("amd_umc_0", "20", "rdwrmask", "config:8-9");
    expect_controllers(1, 0x10a, 0x20a);
    for (int i = 0; i < 2; i++) {
        const char *pmu = i ? "uncore_imc_1" : "uncore_imc_0";
        put_controller(pmu, i ? "22" : "21", "umask", "config:8-15");
        for (int writes = 0; writes < 2; writes++) {
            const char *name = writes ? "cas_count_write" : "cas_count_read";
            put(writes ? "event=0x04,umask=0x0c" : "event=0x04,umask=0x03", PMU "events/%s", pmu,
                name);
            put("6.103515625e-5", PMU "events/%s.scale", pmu, name);
            put("MiB", PMU "events/%s.unit", pmu, name);
        }
    }
    expect_controllers(2, 0x304, 0xc04);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_hybrid_processor, make_root, remove_root),
        cmocka_unit_test_setup_teardown(memory_controllers_count_in_bytes, make_root, remove_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
