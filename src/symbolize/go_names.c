#include "symbolize/go_names.h"

#include "base/array.h"
#include "base/map.h"
#include "binary/go_table.h"

struct go_names {
    struct go_table *table;
    module_id module;
    struct map starts;    // of the functions, by name id
    struct map functions; // their ids, by start
    struct map inlined;   // the same for inlined ones, by name id
    // Kept decoded, as a function's addresses are often asked for one after another.
    struct go_function current;
    struct go_run *runs[GO_COLUMN_COUNT];
};

// One level of an inline chain. The outermost has no name in `call`.
struct level {
    struct go_inlined_call call;
    const char *file;
    uint32_t line;
};

struct go_names *go_names_open(const struct image *image, module_id module,
                               struct symbol_table *symbols)
{
    struct go_table *table = go_table_open(image);
    if (!table)
        return NULL;
    struct go_names *go = ALLOCATE(struct go_names, 1);
    *go = (struct go_names){table, module};
    AUTO_ARRAY struct go_run *runs = NULL;
    for (size_t i = 0; i < go_table_count(table); i++) {
        struct go_function function;
        if (!go_table_function(table, i, &function))
            continue;
        go_table_runs(table, &function, GO_FRAME_SIZE, &runs);
        if (!arrlenu(runs))
            continue;
        uint64_t size = arrlast(runs).end - function.start;
        symbols_add(symbols, (struct symbol){function.start, size, function.name, .is_code = true},
                    0);
        map_put(&go->starts, function.name_id, function.start);
    }
    return go;
}

void go_names_close(struct go_names *go)
{
    if (!go)
        return;
    go_table_close(go->table);
    map_deinit(&go->starts);
    map_deinit(&go->functions);
    map_deinit(&go->inlined);
    for (size_t i = 0; i < GO_COLUMN_COUNT; i++)
        arrfree(go->runs[i]);
    free(go);
}

// Makes the function at `address` the current one.
static bool enter(struct go_names *go, uint64_t address)
{
    struct go_function function;
    if (!go_table_find(go->table, address, &function))
        return false;
    if (function.start != go->current.start)
        for (size_t i = 0; i < GO_COLUMN_COUNT; i++)
            go_table_runs(go->table, &function, i, &go->runs[i]);
    go->current = function;
    return true;
}

// Fills `levels` from the innermost. A chain that is too deep loses its middle.
static size_t list_levels(const struct go_names *go, uint64_t address,
                          struct level levels[NAMES_MAX_INLINE_DEPTH])
{
    enum { MOST_STEPS = 1024 }; // a damaged table may have a cycle
    size_t count = 0;
    for (size_t step = 0; step < MOST_STEPS; step++) {
        count = MINIMUM(count + 1, (size_t)NAMES_MAX_INLINE_DEPTH);
        struct level *level = &levels[count - 1];
        int32_t line = go_runs_value(go->runs[GO_LINE], address);
        level->line = line < 0 ? 0 : (uint32_t)line;
        level->file =
            go_table_file(go->table, &go->current, go_runs_value(go->runs[GO_FILE], address));
        if (!go_table_inlined_call(go->table, &go->current,
                                   go_runs_value(go->runs[GO_INLINED_CALL], address), &level->call))
            break;
        address = level->call.call_site;
    }
    return count;
}

static function_id add_function(const struct go_names *go, const char *name, const char *file,
                                uint32_t line, struct names *names)
{
    struct function function = {.module = go->module, .line = line};
    function.name = intern_string(&names->strings, name);
    function.file = intern_string(&names->strings, file);
    function.flags = file ? FUNCTION_HAS_LINES : 0;
    return names_intern_function(names, function);
}

static function_id current_function(struct go_names *go, struct names *names)
{
    const struct go_function *function = &go->current;
    function_id id = (function_id)map_get(&go->functions, function->start);
    if (!id) {
        struct level levels[NAMES_MAX_INLINE_DEPTH];
        const struct level *first = &levels[list_levels(go, function->start, levels) - 1];
        id = add_function(go, function->name, first->file,
                          function->line ? function->line : first->line, names);
        map_put(&go->functions, function->start, id);
    }
    return id;
}

// An inlined copy is the same function as the whole one, if the linker kept that.
static function_id inlined_function(struct go_names *go, const struct level *level,
                                    struct names *names)
{
    const struct go_inlined_call *call = &level->call;
    function_id id = (function_id)map_get(&go->inlined, call->name_id);
    if (!id) {
        id = enter(go, map_get(&go->starts, call->name_id))
                 ? current_function(go, names)
                 : add_function(go, call->name, level->file, call->line, names);
        map_put(&go->inlined, call->name_id, id);
    }
    return id;
}

location_id go_names_locate(struct go_names *go, uint64_t address, struct names *names)
{
    if (!go || !enter(go, address))
        return 0;
    struct level levels[NAMES_MAX_INLINE_DEPTH];
    location_id location = 0;
    for (size_t i = list_levels(go, address, levels); i-- > 0;) {
        struct location level = {.line = levels[i].line, .inlined_at = location};
        level.function =
            location ? inlined_function(go, &levels[i], names) : current_function(go, names);
        level.file = intern_string(&names->strings, levels[i].file);
        location = names_intern_location(names, level);
    }
    return location;
}
