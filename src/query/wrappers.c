#include "query/wrappers.h"

#include <fnmatch.h>

#include "base/map.h"
#include "base/text.h"

static const char *const c_libraries[] = {"libc.so", "ld-linux", "ld-musl"};
static const char *const cpp_libraries[] = {"libstdc++.so", "libc++.so"};
static const char *const runtime_scopes[] = {
    "std::",  "__gnu_cxx::", "alloc::",     "<alloc::", "core::",
    "<std::", "<core::",     "hashbrown::", "__rust_",  "__rdl_"};

// The first that fits a name decides, in any case of letters.
static const struct {
    const char *pattern;
    bool wraps;
} name_rules[] = {
    {"*dealloc*", false}, {"allocate", true},     {"*_allocate", true},   {"*allocat*", false},
    {"*alloc", true},     {"*alloc[0-9]*", true}, {"*[mcz]alloc*", true}, {"*realloc*", true},
    {"*strdup*", true},   {"*strndup*", true},    {"*memdup*", true},     {"*obstack*", true},
};

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(text, prefixes[i]))
            return true;
    return false;
}

static bool is_c_library(const struct module *module)
{
    return starts_with_any(module_name(module), c_libraries, COUNT_OF(c_libraries));
}

bool wrappers_is_runtime(const struct module *module)
{
    return is_c_library(module) ||
           starts_with_any(module_name(module), cpp_libraries, COUNT_OF(cpp_libraries));
}

static bool is_unnamed(const struct profile_index *index, function_id function)
{
    return index->profile->names.functions[function].flags & FUNCTION_UNNAMED;
}

bool wrappers_is_wrapper(const struct profile_index *index, function_id function)
{
    const char *name = index->function_names[function];
    if (function < FIRST_STORED_FUNCTION || strcmp(name, "_start") == 0 ||
        starts_with_any(name, runtime_scopes, COUNT_OF(runtime_scopes)) ||
        wrappers_is_runtime(index_module_of(index, function)))
        return true;
    // A made-up name holds that of its file, and template arguments those of other things.
    AUTO_FREE char *bare = memory_copy_text(name, strcspn(name, "<(["));
    const char *unscoped = strrchr(bare, ':') ? strrchr(bare, ':') + 1 : bare;
    for (size_t i = 0; !is_unnamed(index, function) && i < COUNT_OF(name_rules); i++)
        if (fnmatch(name_rules[i].pattern, unscoped, FNM_CASEFOLD) == 0)
            return name_rules[i].wraps;
    return false;
}

// A function without a name says less than a caller that has one.
static bool defers_to_caller(const struct analysis *analysis, const bool *wraps, call_id call)
{
    function_id function = analysis_function(analysis, call);
    if (wraps[function] || !is_unnamed(analysis->index, function))
        return wraps[function];
    function_id caller = analysis_function(analysis, analysis->calls->parent[call]);
    return !wraps[caller] && !is_unnamed(analysis->index, caller);
}

// A block that is made deep in the C library is that library's, whichever wrappers led there: a
// thread's storage comes through pthread_create, not through the vector of threads. Else 0.
static function_id find_library_entry(const struct analysis *analysis, call_id leaf)
{
    call_id entry = leaf;
    for (call_id call = leaf;
         call && is_c_library(index_module_of(analysis->index, analysis_function(analysis, call)));
         call = analysis->calls->parent[call])
        entry = call;
    return entry == leaf ? 0 : analysis_function(analysis, entry);
}

// A stack of nothing but wrappers stays with its leaf.
static struct allocation_site find_site(const struct analysis *analysis, const bool *wraps,
                                        call_id leaf)
{
    const struct call_table *calls = analysis->calls;
    const uint32_t *line_of = analysis->index->by_line.of_site;
    function_id entry = find_library_entry(analysis, leaf), through = 0;
    for (call_id call = leaf; call; call = calls->parent[call]) {
        if (!defers_to_caller(analysis, wraps, call))
            return (struct allocation_site){line_of[calls->site[call]], entry ? entry : through};
        through = analysis_function(analysis, call);
    }
    bool is_of_runtime = !analysis->query->mining;
    for (call_id call = leaf; call; call = calls->parent[call])
        is_of_runtime &= wrappers_is_runtime(
            index_module_of(analysis->index, analysis_function(analysis, call)));
    return (struct allocation_site){line_of[calls->site[leaf]], 0, is_of_runtime};
}

struct allocation_sites wrappers_find_sites(const struct analysis *analysis)
{
    const struct profile_index *index = analysis->index;
    const struct profile *profile = index->profile;
    AUTO_FREE bool *wraps = ALLOCATE(bool, index->by_function.count);
    for (function_id id = 0; id < index->by_function.count; id++)
        wraps[id] = wrappers_is_wrapper(index, id);
    struct allocation_sites sites = {.of_origin = ALLOCATE(uint32_t, arrlenu(profile->origins))};
    CLEANUP(map_deinit) struct map numbers = {0};
    for (origin_id id = 1; id < arrlenu(profile->origins); id++) {
        const struct origin *origin = &profile->origins[id];
        if (&profile->heaps[origin->heap] != analysis->heap ||
            !call_table_keeps(analysis->calls, origin->stack))
            continue;
        struct allocation_site site =
            find_site(analysis, wraps, analysis->calls->leaf[origin->stack]);
        uint64_t key = map_pair(site.line, site.through);
        if (!map_get(&numbers, key)) {
            arrput(sites.rows, site);
            map_put(&numbers, key, arrlenu(sites.rows));
        }
        sites.of_origin[id] = (uint32_t)map_get(&numbers, key);
    }
    return sites;
}

void wrappers_free_sites(struct allocation_sites *sites)
{
    arrfree(sites->rows);
    free(sites->of_origin);
}
