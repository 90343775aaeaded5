#include "views/function_rows.h"

#include "base/array.h"

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct function_row, member)
#define DATA_COLUMNS                                                                          \
    FIELD("name", NULL, COLUMN_TEXT, name), FIELD("module", NULL, COLUMN_TEXT, place.module), \
        FIELD("self", NULL, COLUMN_WEIGHT, cost.self),                                        \
        FIELD("total", NULL, COLUMN_WEIGHT, cost.total),                                      \
        FIELD("file", NULL, COLUMN_TEXT, place.file),                                         \
        FIELD("line", NULL, COLUMN_LINE, place.line),                                         \
        FIELD("kernel", NULL, COLUMN_FLAG, head.is_kernel)

// In text the time is that of the first share.
#define SELF_FIRST(total_type, place_title)                                                      \
    FIELD(NULL, "self", COLUMN_WEIGHT, cost.self), FIELD(NULL, "total", total_type, cost.total), \
        FIELD(NULL, "time", COLUMN_TIME, cost.self), FIELD(NULL, "function", COLUMN_NAME, name), \
        FIELD(NULL, place_title, COLUMN_PLACE, place), DATA_COLUMNS
#define TOTAL_FIRST(self_title, name_title)                                                       \
    FIELD(NULL, "total", COLUMN_WEIGHT, cost.total),                                              \
        FIELD(NULL, self_title, COLUMN_WEIGHT, cost.self),                                        \
        FIELD(NULL, "time", COLUMN_TIME, cost.total), FIELD(NULL, name_title, COLUMN_NAME, name), \
        FIELD(NULL, "defined at", COLUMN_PLACE, place), DATA_COLUMNS

void function_rows_begin(struct table *table, enum function_columns columns)
{
    static const struct column heavy[] = {SELF_FIRST(COLUMN_TOP_WEIGHT, "hottest line"), {0}};
    static const struct column lines[] = {SELF_FIRST(COLUMN_WEIGHT, "line"), {0}};
    static const struct column callees[] = {TOTAL_FIRST("self", "function"), {0}};
    static const struct column callers[] = {TOTAL_FIRST("own code", "caller"), {0}};
    static const struct column *const choices[] = {
        [COLUMNS_OF_HEAVY] = heavy,
        [COLUMNS_OF_LINES] = lines,
        [COLUMNS_OF_CALLEES] = callees,
        [COLUMNS_OF_CALLERS] = callers,
    };
    table->columns = choices[columns];
    table->row_size = sizeof(struct function_row);
}

void function_row_set_line(struct function_row *row, const struct profile_index *index,
                           const struct location *line)
{
    row->place.file = line->file ? names_text(&index->profile->names, line->file) : NULL;
    row->place.line = line->line;
}

struct function_row function_row(const struct profile_index *index, function_id function,
                                 struct cost cost)
{
    const struct function *definition = &index->profile->names.functions[function];
    const struct module *module = index_module_of(index, function);
    struct function_row row = {
        .head.is_kernel = module->kind == MODULE_KERNEL,
        .name = index->function_names[function],
        .place.module = module_name(module),
        .cost = cost,
        .function = function,
    };
    function_row_set_line(&row, index,
                          &(struct location){function, definition->file, definition->line});
    return row;
}

struct ranked *function_rows_rank(const struct view_request *request, const struct cost *costs,
                                  bool by_total, struct table *table)
{
    struct ranked *ranking = NULL;
    for (function_id id = 0; id < request->analysis->index->by_function.count; id++)
        if (costs[id].total)
            arrput(ranking, ((struct ranked){id, by_total ? costs[id].total : costs[id].self,
                                             by_total ? costs[id].self : costs[id].total}));
    table_rank(table, ranking, request->limit);
    return ranking;
}
