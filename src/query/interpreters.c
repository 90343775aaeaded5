#include "query/interpreters.h"

#include "base/array.h"
#include "base/text.h"
#include "model/runtime_facts.h"

enum { HOT_PERCENT = 10 };

// Functions without a name count too.
static const struct interpreter {
    const char *runtime;
    const char *prefix; // of the names of its own functions, in the runtime's module
} interpreters[] = {
    {"Python", ""},
    {"Node.js", "Builtins_"},
};

static const struct interpreter *find_interpreter(const struct runtime_facts *facts,
                                                  const struct module *module)
{
    array_each (fact, facts->all)
        for (size_t i = 0; i < COUNT_OF(interpreters); i++)
            if (module->path && strcmp(fact->id, RUNTIME_FACT_FOUND) == 0 &&
                strcmp(fact->runtime, interpreters[i].runtime) == 0 &&
                strcmp(fact->detail, module->path) == 0)
                return &interpreters[i];
    return NULL;
}

bool *interpreters_choose(const struct profile_index *index)
{
    const struct profile *profile = index->profile;
    CLEANUP(runtime_facts_deinit) struct runtime_facts facts = runtime_facts_read(&profile->run);
    AUTO_ARRAY const struct interpreter **by_module = NULL;
    array_each (module, profile->modules)
        arrput(by_module, find_interpreter(&facts, module));
    bool *chosen = ALLOCATE(bool, index->by_function.count);
    for (function_id id = FIRST_STORED_FUNCTION; by_module && id < index->by_function.count; id++) {
        const struct function *function = &profile->names.functions[id];
        const struct interpreter *interpreter = by_module[function->module];
        chosen[id] = interpreter && (function->flags & FUNCTION_UNNAMED ||
                                     text_starts_with(names_text(&profile->names, function->name),
                                                      interpreter->prefix));
    }
    return chosen;
}

bool *interpreters_find_modules(const struct profile_index *index)
{
    const struct function *functions = index->profile->names.functions;
    bool *is_runtime = ALLOCATE(bool, index->by_module.count);
    bool has_scripts = false;
    array_each (function, functions)
        has_scripts |= (function->flags & FUNCTION_OF_SCRIPT) != 0;
    AUTO_FREE bool *chosen = has_scripts ? interpreters_choose(index) : NULL;
    for (function_id id = 0; chosen && id < index->by_function.count; id++)
        is_runtime[functions[id].module] |= chosen[id];
    return is_runtime;
}

bool *interpreters_find_scripted(const struct profile_index *index, const struct call_table *calls)
{
    const struct function *functions = index->profile->names.functions;
    bool *is_scripted = ALLOCATE(bool, calls->count);
    for (call_id call = 1; call < calls->count; call++) {
        call_id parent = calls->parent[call];
        is_scripted[call] =
            parent &&
            (is_scripted[parent] ||
             functions[index->by_function.of_site[calls->site[parent]]].flags & FUNCTION_OF_SCRIPT);
    }
    return is_scripted;
}

static uint64_t weigh(const struct analysis *analysis, const bool *chosen, bool is_under_script)
{
    AUTO_FREE bool *is_scripted = interpreters_find_scripted(analysis->index, analysis->calls);
    uint64_t weight = 0;
    for (call_id call = 1; call < analysis->calls->count; call++)
        if (is_scripted[call] == is_under_script && chosen[analysis_function(analysis, call)])
            weight += analysis_self(analysis, call);
    return weight;
}

uint64_t interpreters_weigh(const struct analysis *analysis)
{
    if (!analysis->index->profile->run.runtimes)
        return 0;
    AUTO_FREE bool *chosen = interpreters_choose(analysis->index);
    return weigh(analysis, chosen, true);
}

bool interpreters_are_hot(const struct analysis *analysis, uint64_t weight)
{
    return weight && (double)weight * 100 >= (double)analysis->total * HOT_PERCENT;
}

uint64_t interpreters_weigh_unscripted(const struct analysis *analysis, const char *path)
{
    const struct profile_index *index = analysis->index;
    AUTO_FREE bool *chosen = ALLOCATE(bool, index->by_function.count);
    for (function_id id = FIRST_STORED_FUNCTION; id < index->by_function.count; id++) {
        const struct module *module = index_module_of(index, id);
        chosen[id] = module->kind == MODULE_ANONYMOUS
                         ? index->profile->names.functions[id].flags & FUNCTION_UNNAMED
                         : module->path && strcmp(module->path, path) == 0;
    }
    return weigh(analysis, chosen, false);
}
