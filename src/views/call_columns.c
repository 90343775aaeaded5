#include "views/call_columns.h"

#include "views/call_cells.h"
#include "views/function_rows.h"

struct counted_row {
    struct function_row plain;
    struct call_cells cells;
};

static const struct column of_function[] = {
    CALL_TEXT_COLUMNS(struct counted_row), CALL_DATA_COLUMNS(struct counted_row), {0}};
static const struct column of_caller[] = {
    COLUMN(NULL, "calls", COLUMN_FIGURE, struct counted_row, cells.calls.text),
    COLUMN("calls_from_caller", NULL, COLUMN_OPTIONAL, struct counted_row, cells.calls.number),
    {0},
};

// Makes each row a counted one, and puts `added` before the column of names.
static struct counted_row *widen(struct table *table, const struct column *added)
{
    struct column *columns = NULL;
    column_each (column, table) {
        for (; column->type == COLUMN_NAME && added->title; added++)
            arrput(columns, *added);
        arrput(columns, *column);
    }
    for (; added->key; added++)
        arrput(columns, *added);
    arrput(columns, *added);
    table->columns = table->own_columns = columns;

    struct buffer rows = {0};
    for (size_t i = 0; i < table_row_count(table); i++) {
        struct counted_row row = {*(const struct function_row *)table_row(table, i)};
        buffer_append(&rows, &row, sizeof row);
    }
    buffer_deinit(&table->rows);
    table->rows = rows;
    table->row_size = sizeof(struct counted_row);
    return (struct counted_row *)rows.data;
}

static void note_per_caller(struct table *table)
{
    notices_add(&table->notices, "per-caller",
                memory_copy_string("Calls are per caller, not per path: each figure is all calls "
                                   "from the one function to the other, however that was reached."),
                NULL);
}

static void add_to_nested(const struct analysis *analysis, bool is_heavy, struct table *table)
{
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, analysis);
    struct counted_row *rows = widen(table, is_heavy ? of_function : of_caller);
    AUTO_ARRAY function_id *path = NULL;
    for (size_t i = 0; i < table_row_count(table); i++) {
        uint32_t depth = rows[i].plain.head.depth;
        function_id own = rows[i].plain.function;
        arrsetlen(path, depth);
        function_id above = depth ? path[depth - 1] : FUNCTION_TRUNCATED;
        arrput(path, own);
        if (!is_heavy)
            rows[i].cells = call_cells_of_pair(&counts, own, above, table);
        else if (depth)
            rows[i].cells = call_cells_of_pair(&counts, above, own, table);
        else
            rows[i].cells = call_cells_of_function(&counts.functions[own], table);
    }
    if (counts.callers && table->children_key)
        note_per_caller(table);
}

void call_columns_add_to_heavy(const struct view_request *request, struct table *table)
{
    if (!request->analysis->index->profile->run.counts_calls)
        return;
    add_to_nested(request->analysis, true, table);
    bool has_marks = false;
    for (size_t i = 0; i < table_row_count(table); i++)
        has_marks |=
            call_cells_are_marked(&((const struct counted_row *)table_row(table, i))->cells);
    notices_add_call_cells(request->analysis, has_marks, &table->notices);
}

void call_columns_add_to_tree(const struct view_request *request, struct table *table)
{
    if (!request->analysis->index->profile->run.counts_callers)
        return;
    add_to_nested(request->analysis, false, table);
    notices_add_call_cells(request->analysis, false, &table->notices);
}

void call_columns_add_to_neighbours(const struct view_request *request, const bool *chosen,
                                    bool are_callers, struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    if (!index->profile->run.counts_callers)
        return;
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, request->analysis);
    // By neighbour, with the least certain kind of those that are summed.
    AUTO_FREE struct function_calls *sums =
        ALLOCATE(struct function_calls, index->by_function.count);
    array_each (pair, counts.callers) {
        struct function_calls *sum = &sums[are_callers ? pair->caller : pair->function];
        if (chosen[are_callers ? pair->function : pair->caller]) {
            sum->count += pair->count;
            sum->kind = MAXIMUM(sum->kind, counts.functions[pair->function].kind);
        }
    }
    struct counted_row *rows = widen(table, of_caller);
    for (size_t i = 0; i < table_row_count(table); i++) {
        const struct function_calls *sum = &sums[rows[i].plain.function];
        rows[i].cells = call_cells_of_caller(sum, sum->count, table);
    }
    note_per_caller(table);
    notices_add_call_cells(request->analysis, false, &table->notices);
}
