#include "capture/topology.h"

#include "base/array.h"
#include "base/file.h"
#include "base/map.h"
#include "base/parse.h"
#include "base/quantity.h"

// The caches of one level, type and size. A hybrid CPU has several of these on a level.
struct cache_kind {
    long level;
    char type; // D for data, I for instructions, U for both
    uint64_t bytes;
    uint64_t count;
};

static long read_number(const char *folder, const char *name, long fallback)
{
    AUTO_FREE char *path = memory_format("%s/%s", folder, name);
    return file_read_number(path, fallback);
}

static uint64_t read_size(const char *folder)
{
    AUTO_FREE char *text = file_read_text("%s/size", folder);
    uint64_t bytes;
    if (!text)
        return 0;
    text[strcspn(text, "\n")] = 0;
    return parse_bytes(text, &bytes) ? bytes : 0;
}

static void add_cache(const char *folder, struct cache_kind **kinds)
{
    AUTO_FREE char *type = file_read_text("%s/type", folder);
    struct cache_kind cache = {read_number(folder, "level", 0), 'U', read_size(folder), 1};
    if (!type || !cache.bytes)
        return;
    cache.type = *type;
    array_each (kind, *kinds) {
        if (kind->level == cache.level && kind->type == cache.type && kind->bytes == cache.bytes) {
            kind->count++;
            return;
        }
    }
    arrput(*kinds, cache);
}

// A cache is counted at the first of the CPUs that share it.
static void add_caches(const char *cpu_folder, uint32_t cpu, struct cache_kind **kinds,
                       struct run *run)
{
    for (int index = 0;; index++) {
        AUTO_FREE char *folder = memory_format("%s/cache/index%d", cpu_folder, index);
        long first = read_number(folder, "shared_cpu_list", -1);
        if (first < 0)
            return;
        if (first == cpu)
            add_cache(folder, kinds);
        if (!run->cache_line_bytes)
            run->cache_line_bytes = (uint64_t)read_number(folder, "coherency_line_size", 0);
    }
}

static int compare_kinds(const void *left, const void *right)
{
    const struct cache_kind *a = left;
    const struct cache_kind *b = right;
    return a->level != b->level ? COMPARE(a->level, b->level)
           : a->type != b->type ? COMPARE(a->type, b->type)
                                : COMPARE(b->bytes, a->bytes);
}

static void describe_caches(const struct cache_kind *kinds, struct run *run)
{
    uint64_t *largest[] = {&run->l1_data_bytes, &run->l2_bytes, &run->l3_bytes};
    struct buffer text = {0};
    array_each (kind, kinds) {
        bool is_same = kind > kinds && kind[-1].level == kind->level && kind[-1].type == kind->type;
        if (is_same)
            buffer_append_string(&text, " and");
        else
            buffer_format(&text, "%sL%ld%s", text.size ? ", " : "", kind->level,
                          kind->type == 'D'   ? "d"
                          : kind->type == 'I' ? "i"
                                              : "");
        if (kind->count > 1)
            buffer_format(&text, " %s ×", quantity_count(kind->count).text);
        buffer_format(&text, " %s", quantity_binary(kind->bytes).text);
        run->all_caches_bytes += kind->count * kind->bytes;
        if (!is_same && kind->type != 'I' && (size_t)kind->level - 1 < COUNT_OF(largest))
            *largest[kind->level - 1] = kind->bytes;
    }
    run->caches = text.size ? buffer_take_text(&text) : NULL;
}

void topology_describe(const char *system, const uint32_t *cpus, struct run *run)
{
    CLEANUP(map_deinit) struct map packages = {0};
    AUTO_ARRAY struct cache_kind *kinds = NULL;
    array_each (cpu, cpus) {
        AUTO_FREE char *folder = memory_format("%s/cpu/cpu%u", system, *cpu);
        long first_sibling = read_number(folder, "topology/thread_siblings_list", -1);
        run->core_count += first_sibling == *cpu;
        if (first_sibling == *cpu)
            map_put(&packages, (uint64_t)read_number(folder, "topology/physical_package_id", 0), 1);
        add_caches(folder, *cpu, &kinds, run);
    }
    run->package_count = packages.count;
    array_sort(kinds, compare_kinds);
    describe_caches(kinds, run);

    AUTO_FREE char *list = file_read_text("%s/node/online", system);
    AUTO_ARRAY uint32_t *nodes = NULL;
    run->node_count = list && parse_cpu_list(list, &nodes) ? arrlenu(nodes) : 0;
}
