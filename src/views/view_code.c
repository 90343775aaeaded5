// The flat views of code: callers, callees, lines and libraries.
#include "base/array.h"
#include "base/quantity.h"
#include "views/call_columns.h"
#include "views/function_rows.h"

static struct cost cost_of(const struct analysis *analysis, const call_id *calls)
{
    struct cost cost = {0};
    call_id counted_until = 0;
    array_each (call, calls)
        analysis_add_call(analysis, *call, &cost, &counted_until);
    return cost;
}

static char *describe_subject(const struct view_request *request, struct cost cost,
                              bool wants_callers)
{
    return memory_format("%s takes %s in total, and %s in its own code. %s:", request->function,
                         quantity_share(cost.total, request->analysis->total).text,
                         quantity_share(cost.self, request->analysis->total).text,
                         wants_callers ? "The part of each that came through a caller"
                                       : "It calls");
}

// Without recursion, the rows can add up to no more than `expected`.
static void note_overlap(const struct analysis *analysis, const struct cost *costs,
                         uint64_t expected, struct table *table)
{
    uint64_t sum = 0;
    for (function_id id = 0; id < analysis->index->by_function.count; id++)
        sum += costs[id].total;
    if (sum > expected)
        notices_add(&table->notices, "recursion",
                    memory_format("These totals overlap, and add up to %s: under recursion one "
                                  "%s passes through several of the calls.",
                                  quantity_share(sum, analysis->total).text,
                                  analysis->heap ? "stack" : "sample"),
                    memory_copy_string("With --collapse-recursion they add up."));
}

static struct error *list_neighbours(const struct view_request *request, bool wants_callers,
                                     struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    if (!request->function)
        return error_advise(error_usage("this view is of one function"),
                            "Name it with `--function NAME`.");
    AUTO_FREE bool *chosen = NULL;
    TRY(index_match_functions(index, request->function, &chosen));
    function_rows_begin(table, wants_callers ? COLUMNS_OF_CALLERS : COLUMNS_OF_CALLEES);
    AUTO_ARRAY call_id *calls = analysis_calls_of(request->analysis, chosen);
    struct cost subject = cost_of(request->analysis, calls);
    table->caption = describe_subject(request, subject, wants_callers);
    AUTO_FREE struct cost *costs =
        (wants_callers ? analysis_callers : analysis_callees)(request->analysis, calls);
    note_overlap(request->analysis, costs, subject.total - (wants_callers ? 0 : subject.self),
                 table);
    AUTO_ARRAY struct ranked *ranking = function_rows_rank(request, costs, true, table);
    array_each (ranked, ranking) {
        struct function_row row = function_row(index, ranked->key, costs[ranked->key]);
        table_add(table, &row);
    }
    call_columns_add_to_neighbours(request, chosen, wants_callers, table);
    return NULL;
}

struct error *view_callers(const struct view_request *request, struct table *table)
{
    return list_neighbours(request, true, table);
}

struct error *view_callees(const struct view_request *request, struct table *table)
{
    return list_neighbours(request, false, table);
}

struct error *view_lines(const struct view_request *request, struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    AUTO_FREE bool *chosen = NULL;
    if (request->function)
        TRY(index_match_functions(index, request->function, &chosen));
    function_rows_begin(table, COLUMNS_OF_LINES);
    AUTO_FREE struct cost *costs = analysis_costs(request->analysis, &index->by_line);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t line = 0; line < index->by_line.count; line++)
        if (costs[line].total && (!chosen || chosen[index->lines[line].function]))
            arrput(ranking, ((struct ranked){line, costs[line].self, costs[line].total}));
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        const struct location *line = &index->lines[ranked->key];
        struct function_row row = function_row(index, line->function, costs[ranked->key]);
        function_row_set_line(&row, index, line);
        table_add(table, &row);
    }
    return NULL;
}

struct library_row {
    struct row_head head;
    const char *name;
    const char *path;
    struct cost cost;
};

static const struct column library_columns[] = {
    COLUMN("self", "self", COLUMN_WEIGHT, struct library_row, cost.self),
    COLUMN("total", "total", COLUMN_WEIGHT, struct library_row, cost.total),
    COLUMN(NULL, "time", COLUMN_TIME, struct library_row, cost.self),
    COLUMN("name", "library", COLUMN_NAME, struct library_row, name),
    COLUMN("path", "path", COLUMN_TEXT, struct library_row, path),
    {0},
};

struct error *view_libraries(const struct view_request *request, struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    table->columns = library_columns;
    table->row_size = sizeof(struct library_row);
    AUTO_FREE struct cost *costs = analysis_costs(request->analysis, &index->by_module);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (module_id id = 0; id < index->by_module.count; id++)
        if (id ? costs[id].total : costs[id].self)
            arrput(ranking, ((struct ranked){id, costs[id].self, costs[id].total}));
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        const struct module *module = &index->profile->modules[ranked->key];
        table_add(table, &(struct library_row){
                             .head.is_kernel = module->kind == MODULE_KERNEL,
                             .name = ranked->key ? module_name(module) : "[none]",
                             .path = *module->path == '/' ? module->path : NULL,
                             .cost = costs[ranked->key],
                         });
    }
    return NULL;
}
