// What the page needs to open trees by itself. All that is of a function as a whole is worked out
// here, from all stacks, so those figures are exact even where the tree is cut.
#include "base/quantity.h"
#include "query/merged_outline.h"
#include "server/row_json.h"
#include "server/snapshot/answers.h"
#include "views/function_json.h"
#include "views/render.h"

static void write_figure(const char *order, struct figure figure, struct json *json)
{
    if (figure.text && figure.number != CELL_UNKNOWN)
        json_number(json, order, figure.number);
}

// The texts of a row's further columns, and the `figures` that each order sorts by.
static void write_columns(const struct request *request, function_id function)
{
    const struct call_counts *counts = document_call_counts(request->document);
    const struct ratios *ratios = &request->document->ratios;
    if (!counts && !ratios->columns)
        return;
    json_open(request->json, "further", '{');
    CLEANUP(table_deinit) struct table texts = row_texts(request);
    struct call_cells cells = {0};
    if (counts) {
        cells = call_cells_of_function(&counts->functions[function], &texts);
        row_write_calls(&cells, request->json);
    }
    AUTO_FREE struct ratio *values = ALLOCATE(struct ratio, arrlenu(ratios->columns) + 1);
    if (ratios->columns) {
        ratios_of_function(ratios, function, values);
        row_write_ratios(ratios, function, request->json);
    }
    json_open(request->json, "figures", '{');
    write_figure("calls", cells.calls, request->json);
    write_figure("self-each", cells.self_ps, request->json);
    write_figure("total-each", cells.total_ps, request->json);
    for (size_t i = 0; i < arrlenu(ratios->columns); i++) {
        AUTO_FREE char *order = memory_format(ROW_RATIO_ORDER "%s", ratios->columns[i].key);
        if (!ratios->columns[i].is_minor)
            json_real(request->json, order, values[i].value);
    }
    json_close(request->json, '}');
    json_close(request->json, '}');
}

static void write_functions(const struct request *request)
{
    const struct cost *costs = document_costs(request->document);
    json_open(request->json, "functions", '[');
    for (function_id id = 0; id < request->index->by_function.count; id++) {
        if (!costs[id].total)
            continue;
        json_open(request->json, NULL, '{');
        function_write_json(request->index, id, request->json);
        cost_write_json(costs[id], request->json);
        write_columns(request, id);
        json_close(request->json, '}');
    }
    json_close(request->json, ']');
}

// The counts of calls from one function to another.
static void write_pairs(const struct request *request)
{
    const struct call_counts *counts = document_call_counts(request->document);
    const struct cost *costs = document_costs(request->document);
    const struct caller_calls *pairs = counts ? counts->callers : NULL;
    CLEANUP(table_deinit) struct table texts = row_texts(request);
    json_open(request->json, "pairs", '[');
    array_each (pair, pairs) {
        if (!costs[pair->function].total)
            continue;
        struct call_cells cells = call_cells_of_pair(counts, pair->function, pair->caller, &texts);
        json_open(request->json, NULL, '{');
        json_number(request->json, "id", pair->function);
        json_number(request->json, "caller", pair->caller);
        json_number(request->json, "count", pair->count);
        row_write_calls(&cells, request->json);
        json_close(request->json, '}');
    }
    json_close(request->json, ']');
}

// As columns, which pack best. `rises` tells how many levels a row stands above a child of the row
// before it.
static void write_tree(const struct merged_tree *tree, const struct merged_row *rows,
                       struct json *json)
{
    static const char *const keys[] = {"rises", "ids", "self", "left_out"};
    json_open(json, "tree", '{');
    for (size_t column = 0; column < COUNT_OF(keys); column++) {
        json_open(json, keys[column], '[');
        array_each (row, rows) {
            const struct merged_node *node = &tree->nodes[row->node];
            uint64_t values[] = {row == rows ? 0 : row[-1].depth + 1 - row->depth, node->function,
                                 node->cost.self, row->left_out};
            json_number(json, NULL, values[column]);
        }
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void write_cut(const struct merged_tree *tree, const struct merged_row *rows,
                      struct json *json)
{
    uint64_t left_out = 0;
    array_each (row, rows)
        left_out += row->left_out;
    CLEANUP(notices_free) struct notice *notices = NULL;
    if (left_out)
        notices_add(
            &notices, "cut-tree",
            memory_format("This file holds the heaviest %s of %s. The others, where %s of the cost "
                          "ends, show as [left out]. Each function's own self and total are whole.",
                          quantity_count(arrlenu(rows) - 1).text,
                          quantity_of(arrlenu(tree->nodes) - 1, "call path").text,
                          quantity_share(left_out, tree->analysis->total).text),
            memory_copy_string("Export less, as with --focus or --thread, or open the recording "
                               "with `dogfish view`."));
    render_notices_json(notices, json);
}

struct error *snapshot_add_calls(struct request request, size_t most_calls, struct part *part)
{
    // Formulas that do not suit functions are for the counter spreadsheet, where there is one.
    struct error *error = document_find_ratios(request.document);
    if (error && !request.index->profile->run.interval_ns)
        return error;
    error_free(error);
    CLEANUP(merged_tree_deinit) struct merged_tree tree;
    merged_tree_init(&tree, request.analysis, (struct merged_style){0});
    AUTO_ARRAY struct merged_row *rows =
        merged_outline(&tree, (struct merged_limits){most_calls, UINT32_MAX});
    part_begin_answer(part,
                      &(struct question){"calls", "", {{"metric", request.analysis->metric.name}}});
    request.json = &part->json;
    request_write_scale(&request);
    row_write_ratio_columns(&request.document->ratios, request.json);
    write_functions(&request);
    write_pairs(&request);
    write_tree(&tree, rows, request.json);
    write_cut(&tree, rows, request.json);
    part_end_answer(part);
    return NULL;
}
