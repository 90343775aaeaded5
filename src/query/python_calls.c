#include "query/python_calls.h"

#include "base/array.h"
#include "model/runtime_facts.h"

// By module, for free().
static bool *find_pythons(const struct profile *profile)
{
    CLEANUP(runtime_facts_deinit) struct runtime_facts facts = runtime_facts_read(&profile->run);
    bool *is_python = ALLOCATE(bool, arrlenu(profile->modules));
    array_each (fact, facts.all) {
        if (strcmp(fact->id, RUNTIME_FACT_FOUND) != 0 || strcmp(fact->runtime, "Python") != 0)
            continue;
        array_each (module, profile->modules)
            is_python[module - profile->modules] |=
                module->path && strcmp(module->path, fact->detail) == 0;
    }
    return is_python;
}

uint32_t *python_count_trampolines(const struct profile_index *index)
{
    const struct call_table *calls = &index->calls;
    uint32_t *counts = ALLOCATE(uint32_t, index->by_function.count);
    AUTO_FREE bool *is_python = find_pythons(index->profile);
    AUTO_FREE bool *is_counted = ALLOCATE(bool, arrlenu(index->site_frames));
    for (call_id call = 1; call < calls->count; call++) {
        if (!calls->parent[call] || !is_python[index->by_module.of_site[calls->site[call]]])
            continue;
        site_id site = calls->site[calls->parent[call]];
        function_id caller = index->by_function.of_site[site];
        if (index->profile->names.functions[caller].flags & FUNCTION_OF_SCRIPT)
            counts[caller] += !is_counted[site];
        is_counted[site] = true;
    }
    return counts;
}

bool python_is_function(const struct profile_index *index, function_id function)
{
    if (!(index->profile->names.functions[function].flags & FUNCTION_OF_SCRIPT))
        return false;
    AUTO_FREE uint32_t *counts = python_count_trampolines(index);
    return counts[function] > 0;
}
