// The layout view: structs with the heat of their fields, and the data behind each hot line.
#include <inttypes.h>

#include "base/array.h"
#include "base/quantity.h"
#include "views/layout_rows.h"
#include "views/view.h"

enum { BRIEF_ACCESSES = 12, LEAST_BRIEF_PART = 200 };

static const struct {
    const char *id;
    const char *title;
    const char *name; // of the data of an access, where that has none
} classes[DATA_CLASS_COUNT] = {
    [DATA_FIELD] = {"field", "fields of structs"},
    [DATA_SCALAR] = {"scalar", "arrays and variables that are no structs"},
    [DATA_STACK] = {"stack", "locals and spills on the stack", "the stack"},
    [DATA_STATIC] = {"static", "constants, and globals that are not described",
                     "a constant or global"},
    [DATA_UNTYPED] = {"untyped",
                      "type unknown: through a pointer to void or to an undefined struct",
                      "unknown: untyped pointer"},
    [DATA_UNKNOWN] = {"unknown", "type unknown: no variable leads to a field at that address",
                      "unknown"},
    [DATA_NOT_LOOKED_INTO] = {"not-looked-into",
                              "any instruction of functions whose types were not kept"},
    [DATA_NO_DEBUG_INFO] = {"no-debug-info", "any instruction of code without debug info"},
};

struct access_row {
    struct row_head head;
    uint64_t weight;
    const char *class;
    const char *direction;
    const char *name;
    const char *owner;
    uint64_t offset;
    const char *through;
    const char *function;
    uint64_t function_id;
    struct place place;
    const char *address;
};

static const struct column access_columns[] = {
    COLUMN("weight", "heat", COLUMN_WEIGHT, struct access_row, weight),
    COLUMN("class", NULL, COLUMN_TEXT, struct access_row, class),
    SPARE_COLUMN("access", "access", COLUMN_TEXT, struct access_row, direction),
    COLUMN("name", "data", COLUMN_NAME, struct access_row, name),
    COLUMN("struct", NULL, COLUMN_TEXT, struct access_row, owner),
    COLUMN("offset", NULL, COLUMN_OPTIONAL, struct access_row, offset),
    SPARE_COLUMN("through", "through", COLUMN_SYMBOL, struct access_row, through),
    SPARE_COLUMN("function", "function", COLUMN_SYMBOL, struct access_row, function),
    COLUMN("function_id", NULL, COLUMN_OPTIONAL, struct access_row, function_id),
    COLUMN(NULL, "where", COLUMN_PLACE, struct access_row, place),
    COLUMN("file", NULL, COLUMN_TEXT, struct access_row, place.file),
    COLUMN("line", NULL, COLUMN_LINE, struct access_row, place.line),
    COLUMN("address", NULL, COLUMN_TEXT, struct access_row, address),
    {0},
};

struct class_row {
    struct row_head head;
    uint64_t weight;
    const char *class;
    const char *title;
};

static const struct column class_columns[] = {
    COLUMN("weight", "heat", COLUMN_WEIGHT, struct class_row, weight),
    COLUMN("class", NULL, COLUMN_TEXT, struct class_row, class),
    COLUMN("title", "data", COLUMN_LABEL, struct class_row, title),
    {0},
};

static void add_access(struct table *table, const struct profile_index *index,
                       const struct access_heat *heat)
{
    const struct names *names = &index->profile->names;
    const struct data_use *use = heat->use;
    struct access_row row = {
        .weight = heat->weight,
        .class = classes[heat->class].id,
        .direction = !heat->writes ? "load"
                     : heat->reads ? "both"
                                   : "store",
        .name = classes[heat->class].name,
        .offset = CELL_UNKNOWN,
        .through = use->through ? names_text(names, use->through) : NULL,
    };
    struct named_field field;
    if (!row.name && field_behind(names, use->module, use->address, &field)) {
        bool is_field = heat->class == DATA_FIELD;
        row.name = is_field ? table_keep(table, field.name) : field.type_name;
        row.owner = is_field ? field.type_name : NULL;
        row.offset = is_field ? use->offset : CELL_UNKNOWN;
    }
    row.name = row.name ? row.name : "unknown";
    row.place = layout_place_of(index, heat->place, &row.function, &row.function_id);
    AUTO_FREE char *address = memory_format("0x%" PRIx64, use->address);
    row.address = table_keep(table, address);
    table_add(table, &row);
}

static void add_accesses(const struct view_request *request, const struct data_heat *heat,
                         struct table *table)
{
    struct table *section = table_add_section(table, "accesses", false);
    section->columns = access_columns;
    section->row_size = sizeof(struct access_row);
    section->caption = memory_copy_string("The hottest loads and stores, by line");
    size_t limit = request->is_brief ? BRIEF_ACCESSES : request->limit;
    array_each (access, heat->accesses)
        if (!limit || table_row_count(section) < limit)
            add_access(section, request->analysis->index, access);
}

static void add_classes(const struct data_heat *heat, struct table *table)
{
    struct table *section = table_add_section(table, "classes", false);
    section->columns = class_columns;
    section->row_size = sizeof(struct class_row);
    section->caption = memory_copy_string("All of them, by what they touch");
    for (size_t i = 0; i < DATA_CLASS_COUNT; i++)
        if (heat->by_class[i])
            table_add(section, &(struct class_row){.weight = heat->by_class[i],
                                                   .class = classes[i].id,
                                                   .title = classes[i].title});
}

static char *describe(const struct view_request *request, const struct data_heat *heat)
{
    const uint64_t *by_class = heat->by_class;
    uint64_t touching = 0;
    for (size_t i = 0; i < DATA_NOT_LOOKED_INTO; i++)
        touching += by_class[i];
    uint64_t unknown = by_class[DATA_UNTYPED] + by_class[DATA_UNKNOWN];
    struct buffer text = {0};
    if (!heat->structs)
        buffer_format(&text, "No struct was found behind a hot load or store%s.",
                      request->function ? " of that function" : "");
    else {
        AUTO_FREE char *total = metric_describe(&request->analysis->metric, heat->total);
        buffer_format(&text,
                      "Of %s, loads and stores%s take %s, and those of the fields of structs %s.",
                      total, request->function ? " in that function" : "",
                      quantity_share(touching, heat->total).text,
                      quantity_share(by_class[DATA_FIELD], heat->total).text);
    }
    if (unknown)
        buffer_format(&text, " For %s the type cannot be determined.",
                      quantity_share(unknown, heat->total).text);
    uint64_t unread = by_class[DATA_NOT_LOOKED_INTO] + by_class[DATA_NO_DEBUG_INFO];
    if (heat->structs && unread > heat->total / 10)
        buffer_format(&text, " That leaves out %s, in code whose types are not known.",
                      quantity_share(unread, heat->total).text);
    return buffer_take_text(&text);
}

static void add_notices(const struct analysis *analysis, const struct data_heat *heat,
                        struct notice **notices)
{
    const struct counting *counting = analysis->metric.counting;
    const struct profile *profile = analysis->index->profile;
    bool is_exact = profile->series[analysis->metric.series].type == SERIES_FAULTS ||
                    (counting && counting->precision >= PRECISION_NO_SKID_ASKED);
    if (heat->structs && !is_exact)
        notices_add(notices, "layout-skid",
                    memory_copy_string("Heat is likely, not measured: each sample is charged to "
                                       "the instruction before it, "
                                       "and a cache miss to the first field that needed the line."),
                    NULL);
    if (heat->by_class[DATA_NO_DEBUG_INFO] > heat->chosen / 2)
        notices_add(
            notices, "layout-no-debug-info",
            memory_format("%s is in code without debug info, whose types cannot be determined.",
                          quantity_share(heat->by_class[DATA_NO_DEBUG_INFO], heat->total).text),
            memory_copy_string("If that code is yours, build it with -g and record again."));
    if (heat->by_class[DATA_NOT_LOOKED_INTO] > heat->chosen / 4)
        notices_add(
            notices, "layout-not-kept",
            memory_format("%s is in functions whose types the recording lacks: they had few "
                          "samples, or touch no memory, or it holds no code.",
                          quantity_share(heat->by_class[DATA_NOT_LOOKED_INTO], heat->total).text),
            memory_copy_string("If they had few, record for longer, or at a higher rate (-F)."));
    array_each (step, analysis->query->mining) {
        if (step->kind != MINING_FOCUS) {
            notices_add(notices, "layout-mining",
                        memory_copy_string("Data layout is about the code as it ran: of the data "
                                           "mining, it follows only --focus."),
                        NULL);
            break;
        }
    }
}

struct error *view_layout(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    if (analysis->index->profile->is_only_names)
        return error_advise(error_new("the file holds only names, and no code or types"),
                            "Record the program with `dogfish record`.");
    AUTO_FREE bool *chosen = NULL;
    if (request->function)
        TRY(index_match_functions(analysis->index, request->function, &chosen));
    CLEANUP(data_heat_deinit) struct data_heat heat;
    TRY(data_heat_init(&heat, analysis, chosen));
    layout_rows_begin(table);
    table->total = heat.total;
    table->is_brief = request->is_brief;
    array_each (whole, heat.structs) {
        size_t rank = (size_t)(whole - heat.structs);
        if ((request->limit && rank >= request->limit) ||
            (request->is_brief && rank && whole->weight < heat.chosen / LEAST_BRIEF_PART))
            table->omitted++;
        else
            layout_rows_add(table, analysis->index, whole);
    }
    table->is_cut = table->omitted;
    table->explains_no_rows = true;
    table->caption = describe(request, &heat);
    add_accesses(request, &heat, table);
    add_classes(&heat, table);
    add_notices(analysis, &heat, &table->notices);
    return NULL;
}
