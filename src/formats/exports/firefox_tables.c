#include "formats/exports/firefox_tables.h"

#include "model/markers.h"

enum { NONE = -1, NOTHING = -2 }; // written as -1 and as null
enum { RESOURCE_LIBRARY = 1, MOST_COLUMNS = 6, GUID_BYTES = 16 };

// All that the tables refer to.
struct shared {
    struct firefox_tables *tables;
    const struct profile_index *index;
    struct json_file *file;
    struct used_rows sites;
    struct used_rows functions;
    struct used_rows modules;
    struct used_rows sources;
};

struct table_layout {
    const char *name;
    // Gives the values of a row, in the order of `columns`.
    void (*describe)(struct shared *shared, uint32_t row, int64_t *values);
    const char *columns[MOST_COLUMNS];
    struct {
        const char *name;
        const char *value;
    } constants[MOST_COLUMNS];
};

static uint32_t use_row(struct used_rows *used, uint32_t row)
{
    uint64_t *number = map_slot(&used->numbers, row);
    if (!*number) {
        arrput(used->rows, row);
        *number = arrlenu(used->rows);
    }
    return (uint32_t)*number - 1;
}

static void used_rows_deinit(struct used_rows *used)
{
    arrfree(used->rows);
    map_deinit(&used->numbers);
}

void firefox_tables_deinit(struct firefox_tables *tables)
{
    intern_deinit(&tables->strings);
    used_rows_deinit(&tables->calls);
    arrfree(tables->climb);
}

// A caller must have an earlier row than its callee.
uint32_t firefox_stack(struct firefox_tables *tables, stack_id stack)
{
    const struct call_table *calls = tables->analysis->calls;
    call_id leaf = calls->leaf[stack];
    for (call_id call = leaf; call && !map_get(&tables->calls.numbers, call);
         call = calls->parent[call])
        arrput(tables->climb, call);
    while (arrlenu(tables->climb))
        use_row(&tables->calls, arrpop(tables->climb));
    return use_row(&tables->calls, leaf);
}

uint32_t firefox_string(struct firefox_tables *tables, const char *text)
{
    return intern_string(&tables->strings, text);
}

static void describe_stack(struct shared *shared, uint32_t call, int64_t *values)
{
    const struct call_table *calls = shared->tables->analysis->calls;
    values[0] = use_row(&shared->sites, calls->site[call]);
    values[1] = calls->parent[call] ? (int64_t)use_row(&shared->tables->calls, calls->parent[call])
                                    : NOTHING;
}

static enum firefox_category categorize(const struct profile *profile, frame_id frame)
{
    const struct module *module = &profile->modules[profile->frames[frame].module];
    switch (module->kind) {
    case MODULE_NONE:
        return FIREFOX_OTHER;
    case MODULE_MARKERS:
        return marker_is_wait(profile->frames[frame].address) ? FIREFOX_WAITING : FIREFOX_OTHER;
    case MODULE_KERNEL:
        return FIREFOX_KERNEL;
    default:
        return module->kind == MODULE_VDSO || strstr(module_name(module), ".so") ? FIREFOX_LIBRARY
                                                                                 : FIREFOX_PROGRAM;
    }
}

static void describe_frame(struct shared *shared, uint32_t site, int64_t *values)
{
    const struct profile_index *index = shared->index;
    frame_id id = index->site_frames[site];
    struct frame frame = index->profile->frames[id];
    // The sites of a frame follow each other, from the innermost on.
    size_t depth = 0;
    while (id && site + depth + 1 < arrlenu(index->site_frames) &&
           index->site_frames[site + depth + 1] == id)
        depth++;
    uint32_t line = index->lines[index->by_line.of_site[site]].line;
    bool has_address =
        index->profile->modules[frame.module].kind == MODULE_FILE && frame.address <= INT32_MAX;
    values[0] = use_row(&shared->functions, index->by_function.of_site[site]);
    values[1] = has_address ? (int64_t)frame.address : NONE;
    values[2] = (int64_t)MINIMUM(depth, (size_t)UINT8_MAX);
    values[3] = categorize(index->profile, id);
    values[4] = line ? (int64_t)line : NOTHING;
}

static void describe_function(struct shared *shared, uint32_t id, int64_t *values)
{
    const struct function *function = &shared->index->profile->names.functions[id];
    values[0] = firefox_string(shared->tables, shared->index->function_names[id]);
    values[1] = function->module ? (int64_t)use_row(&shared->modules, function->module) : NONE;
    values[2] = function->file ? (int64_t)use_row(&shared->sources, function->file) : NOTHING;
    values[3] = function->line ? (int64_t)function->line : NOTHING;
}

static void describe_resource(struct shared *shared, uint32_t module, int64_t *values)
{
    values[0] = use_row(&shared->modules, module);
    values[1] =
        firefox_string(shared->tables, module_name(&shared->index->profile->modules[module]));
    values[2] = RESOURCE_LIBRARY;
}

static void describe_source(struct shared *shared, uint32_t file, int64_t *values)
{
    values[0] = firefox_string(shared->tables, names_text(&shared->index->profile->names, file));
}

static const struct table_layout stack_table = {"stackTable", describe_stack, {"frame", "prefix"}};
static const struct table_layout frame_table = {
    "frameTable",
    describe_frame,
    {"func", "address", "inlineDepth", "category", "line"},
    {{"subcategory", "0"}, {"nativeSymbol", "null"}, {"innerWindowID", "0"}, {"column", "null"}}};
static const struct table_layout function_table = {
    "funcTable",
    describe_function,
    {"name", "resource", "source", "lineNumber"},
    {{"isJS", "false"}, {"relevantForJS", "false"}, {"columnNumber", "null"}}};
static const struct table_layout resource_table = {
    "resourceTable", describe_resource, {"lib", "name", "type"}, {{"host", "null"}}};
static const struct table_layout source_table = {
    "sources",
    describe_source,
    {"filename"},
    {{"id", "null"}, {"startLine", "1"}, {"startColumn", "1"}, {"sourceMapURL", "null"}}};
static const struct table_layout symbol_table = {
    "nativeSymbols", .columns = {"libIndex", "address", "name", "functionSize"}};

static void write_literal(struct json_file *file, const char *text)
{
    buffer_repeat(&file->pending, ',', file->json.needs_comma);
    buffer_append_string(&file->pending, text);
    file->json.needs_comma = true;
}

void firefox_write_constants(struct json_file *file, const char *key, const char *value,
                             size_t count)
{
    json_open(&file->json, key, '[');
    for (; count; count--, json_file_drain(file))
        write_literal(file, value);
    json_close(&file->json, ']');
}

static void write_table(struct shared *shared, const struct table_layout *layout,
                        const uint32_t *rows)
{
    struct json *json = &shared->file->json;
    json_open(json, layout->name, '{');
    json_number(json, "length", arrlenu(rows));
    for (size_t column = 0; layout->columns[column]; column++) {
        json_file_break(shared->file);
        json_open(json, layout->columns[column], '[');
        array_each (row, rows) {
            int64_t values[MOST_COLUMNS];
            layout->describe(shared, *row, values);
            if (values[column] < 0)
                write_literal(shared->file, values[column] == NONE ? "-1" : "null");
            else
                json_number(json, NULL, (uint64_t)values[column]);
            json_file_drain(shared->file);
        }
        json_close(json, ']');
    }
    for (size_t i = 0; layout->constants[i].name; i++)
        firefox_write_constants(shared->file, layout->constants[i].name, layout->constants[i].value,
                                arrlenu(rows));
    json_close(json, '}');
}

// Breakpad reads the start of a build id as a little-endian GUID, and adds an age of 0.
static void write_breakpad_id(struct json *json, const struct build_id *id)
{
    static const uint8_t order[GUID_BYTES] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    AUTO_BUFFER struct buffer text = {0};
    for (size_t i = 0; i < GUID_BYTES; i++)
        buffer_format(&text, "%02X", order[i] < id->size ? id->bytes[order[i]] : 0);
    buffer_append_string(&text, "0");
    json_text(json, "breakpadId", buffer_text(&text));
}

static void write_library(struct json *json, const struct module *module)
{
    json_open(json, NULL, '{');
    json_text(json, "name", module_name(module));
    json_text(json, "debugName", module_name(module));
    json_text(json, "path", module->path ? module->path : "");
    json_text(json, "debugPath", module->path ? module->path : "");
    json_text(json, "arch", "");
    write_breakpad_id(json, &module->build_id);
    struct build_id_text id = build_id_hex(&module->build_id);
    json_text(json, "codeId", module->build_id.size ? id.text : NULL);
    json_close(json, '}');
}

void firefox_tables_write(struct firefox_tables *tables, struct json_file *file)
{
    struct shared shared = {tables, tables->analysis->index, file};
    struct json *json = &file->json;
    json_open(json, "shared", '{');
    // Each table puts rows of the later ones to use.
    write_table(&shared, &stack_table, tables->calls.rows);
    write_table(&shared, &frame_table, shared.sites.rows);
    write_table(&shared, &function_table, shared.functions.rows);
    write_table(&shared, &resource_table, shared.modules.rows);
    write_table(&shared, &source_table, shared.sources.rows);
    write_table(&shared, &symbol_table, NULL);
    json_open(json, "stringArray", '[');
    for (uint32_t id = 0; id < intern_count(&tables->strings); id++) {
        json_file_break(file);
        json_name(json, NULL, intern_text(&tables->strings, id));
    }
    json_close(json, ']');
    json_close(json, '}');
    json_open(json, "libs", '[');
    array_each (module, shared.modules.rows)
        write_library(json, &shared.index->profile->modules[*module]);
    json_close(json, ']');
    used_rows_deinit(&shared.sites);
    used_rows_deinit(&shared.functions);
    used_rows_deinit(&shared.modules);
    used_rows_deinit(&shared.sources);
}
