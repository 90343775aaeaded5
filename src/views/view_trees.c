// The views whose rows nest: heavy, tree and branches.
#include "base/array.h"
#include "query/interpreters.h"
#include "query/outline.h"
#include "views/call_columns.h"
#include "views/function_rows.h"
#include "views/ratio_columns.h"

enum { BRIEF_PARTS = 400 }; // a brief view shows no row under a quarter of a percent

static struct outline_limits limits_of(const struct view_request *request, size_t depth)
{
    return (struct outline_limits){request->limit, depth,
                                   request->is_brief ? request->analysis->total / BRIEF_PARTS : 0};
}

// Adds `row`, unless it is NULL, and under it the heaviest part of what lies under `root`.
static void add_outline(struct tree *tree, const struct branch *root, struct function_row *row,
                        struct outline_limits limits, struct table *table)
{
    bool is_cut;
    AUTO_ARRAY struct outline_row *outline = outline_make(tree, root, limits, &is_cut);
    table->is_cut |= is_cut;
    if (row) {
        row->head.has_more = is_cut;
        table_add(table, row);
    }
    array_each (line, outline) {
        // A caller's row shows the part of the heavy function's own time that came through it, and
        // has no hottest line.
        struct function_row nested =
            function_row(tree->analysis->index, line->function, line->cost);
        if (tree->direction == TREE_CALLERS) {
            nested.cost.self = nested.cost.total;
            nested.place.line = 0;
        }
        nested.head.depth = line->depth + (row != NULL);
        nested.head.has_more = line->has_more;
        table_add(table, &nested);
    }
}

// Adds each ranked function as a root, with `depth` levels (0 for all) of its tree. `lines`, if it
// is given, has 1 + the row in `index->lines` to show for each function, or 0 to show no line.
static void add_roots(const struct view_request *request, enum tree_direction direction,
                      const struct cost *costs, const uint32_t *lines, size_t depth,
                      struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    AUTO_ARRAY struct ranked *ranking =
        function_rows_rank(request, costs, direction == TREE_CALLEES, table);
    AUTO_ARRAY function_id *functions = NULL;
    array_each (ranked, ranking)
        arrput(functions, ranked->key);
    struct tree tree;
    tree_init(&tree, request->analysis, direction);
    struct branch *roots = depth == 1 ? NULL : tree_of_functions(&tree, functions);
    for (size_t i = 0; i < arrlenu(functions); i++) {
        function_id function = functions[i];
        // Under a recursive function stands its inner call, which has the rest of its self cost.
        bool is_split = roots && direction == TREE_CALLEES;
        struct function_row row =
            function_row(index, function, is_split ? roots[i].cost : costs[function]);
        if (lines && lines[function])
            function_row_set_line(&row, index, &index->lines[lines[function] - 1]);
        else if (lines)
            row.place.line = 0;
        if (roots)
            add_outline(&tree, &roots[i], &row, limits_of(request, depth ? depth - 1 : 0), table);
        else
            table_add(table, &row);
    }
    tree_free_branches(&roots);
    tree_deinit(&tree);
}

// By function: 1 + the row in `index->lines` that has the most self weight, or 0.
static uint32_t *find_hottest_lines(const struct analysis *analysis)
{
    const struct profile_index *index = analysis->index;
    AUTO_FREE uint64_t *weights = analysis_self_costs(analysis, &index->by_line);
    uint32_t *hottest = ALLOCATE(uint32_t, index->by_function.count);
    for (uint32_t line = 0; line < index->by_line.count; line++) {
        uint32_t *best = &hottest[index->lines[line].function];
        if (index->lines[line].line && weights[line] > (*best ? weights[*best - 1] : 0))
            *best = line + 1;
    }
    return hottest;
}

// Lists the functions whose self weight is at least `lightest`.
static struct error *list_heavy(const struct view_request *request, uint64_t lightest,
                                struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    function_rows_begin(table, COLUMNS_OF_HEAVY);
    AUTO_FREE struct cost *costs = analysis_costs(request->analysis, &index->by_function);
    uint64_t heaviest = 0;
    for (function_id id = 0; id < index->by_function.count; id++)
        heaviest = MAXIMUM(heaviest, costs[id].self);
    // However flat the profile, its top is shown.
    lightest = MINIMUM(lightest, (heaviest + 1) / 2);
    for (function_id id = 0; id < index->by_function.count; id++)
        costs[id].total *= costs[id].self >= lightest;
    AUTO_FREE uint32_t *hottest = find_hottest_lines(request->analysis);
    if (request->depth > 1) {
        table->children_key = "callers";
        table->caption =
            memory_format("Under each function stand its callers, with the part of its own %s that "
                          "came through them.",
                          request->analysis->metric.ns_per_unit ? "time" : "cost");
    }
    add_roots(request, TREE_CALLERS, costs, hottest, MAXIMUM(request->depth, 1U), table);
    call_columns_add_to_heavy(request, table);
    return NULL;
}

struct error *view_heavy(const struct view_request *request, struct table *table)
{
    TRY(list_heavy(request, 0, table));
    return ratio_columns_add(request, table);
}

// Callers alone say nothing about where the time went.
static struct error *list_hottest(const struct view_request *request, struct table *table)
{
    TRY(list_heavy(request, limits_of(request, 0).lightest + 1, table));
    // In a summary that has the spreadsheet's totals, formulas are about those.
    bool has_sheet = request->analysis->index->profile->readings.events;
    return has_sheet ? NULL : ratio_columns_add(request, table);
}

// An interpreter's own functions would head the list, and hide which scripts were slow.
struct error *view_hottest(const struct view_request *request, struct table *table)
{
    const struct analysis *plain = request->analysis;
    if (plain->query->mining || !interpreters_are_hot(plain, interpreters_weigh(plain)))
        return list_hottest(request, table);
    struct query query = *plain->query;
    AUTO_ARRAY struct mining_step *steps = NULL;
    arrput(steps, (struct mining_step){MINING_CHARGE_INTERPRETER});
    query.mining = steps;
    CLEANUP(analysis_deinit) struct analysis charged = {0};
    TRY(analysis_init(&charged, plain->index, &query));
    struct view_request changed = *request;
    changed.analysis = &charged;
    TRY(list_hottest(&changed, table));
    memory_replace_string(
        &table->caption,
        memory_format("%s, with the interpreter charged to the functions that it runs:",
                      plain->metric.title));
    return NULL;
}

struct error *view_branches(const struct view_request *request, struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    function_rows_begin(table, COLUMNS_OF_CALLEES);
    table->children_key = "children";
    AUTO_FREE struct cost *costs = analysis_costs(request->analysis, &index->by_function);
    AUTO_FREE bool *chosen = NULL;
    if (request->function)
        TRY(index_match_functions(index, request->function, &chosen));
    for (function_id id = 0; chosen && id < index->by_function.count; id++)
        costs[id].total *= chosen[id];
    // Every function's whole tree would be the profile times its depth, so that must be asked for.
    size_t depth = request->depth ? request->depth : chosen ? 0 : 2;
    add_roots(request, TREE_CALLEES, costs, NULL, depth, table);
    call_columns_add_to_tree(request, table);
    return NULL;
}

struct error *view_tree(const struct view_request *request, struct table *table)
{
    function_rows_begin(table, COLUMNS_OF_CALLEES);
    table->children_key = "children";
    struct tree tree;
    tree_init(&tree, request->analysis, TREE_CALLEES);
    struct branch top = tree_top(&tree);
    add_outline(&tree, &top, NULL, limits_of(request, request->depth), table);
    AUTO_ARRAY struct branch *roots = table->is_cut ? tree_children(&tree, &top) : NULL;
    table->omitted = arrlenu(roots);
    for (size_t i = 0; roots && i < table_row_count(table); i++)
        table->omitted -= table_row(table, i)->depth == 0;
    arrfree(top.members);
    tree_deinit(&tree);
    call_columns_add_to_tree(request, table);
    return NULL;
}
