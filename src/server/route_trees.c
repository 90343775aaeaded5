// The routes that browse call trees as tables. The page holds which paths are open, and is sent
// only the rows that it shows.
#include <math.h>

#include "base/text.h"
#include "server/routes.h"
#include "server/row_json.h"
#include "views/function_json.h"

enum { USUAL_ROWS = 100, MOST_ROWS = 1000 };

static const char *const kinds[] = {
    [BROWSE_TREE] = "tree", [BROWSE_HEAVY] = "heavy", [BROWSE_BRANCHES] = "branches"};

struct browsing {
    struct browse browse;
    struct path_set open;
    bool *matches;
    function_id *path;
};

static void browsing_deinit(struct browsing *browsing)
{
    path_set_deinit(&browsing->open);
    free(browsing->matches);
    arrfree(browsing->path);
}

static struct error *browsing_init(struct browsing *browsing, const struct request *request)
{
    size_t kind = BROWSE_HEAVY;
    TRY(request_choice(request, "tree", kinds, COUNT_OF(kinds), &kind));
    const char *path = request_word(request, "path");
    TRY(path_parse(path ? path : "", &browsing->path));
    browsing->matches = request_matches(request);
    browsing->browse = (struct browse){
        .analysis = request->analysis,
        .costs = kind == BROWSE_TREE ? NULL : document_costs(request->document),
        .kind = (enum browse_kind)kind,
        .order = kind == BROWSE_HEAVY ? ORDER_SELF : ORDER_TOTAL,
        .matches = browsing->matches,
        .open = &browsing->open,
    };
    return NULL;
}

// Until someone says otherwise, a tree shows its hottest path.
static struct error *read_open_paths(struct browsing *browsing, const struct request *request)
{
    const char *open = request_text(request, "open");
    AUTO_ARRAY function_id *hottest = NULL;
    if (!open && browsing->browse.kind == BROWSE_TREE)
        browse_open_hottest(&browsing->browse, &hottest);
    return open ? path_set_parse(&browsing->open, open) : NULL;
}

// By function, for free(). All are NAN if there is no such column, as with another metric.
static double *list_ratio(const struct request *request, const char *key)
{
    const struct ratios *ratios = &request->document->ratios;
    const struct cost *costs = document_costs(request->document);
    size_t count = arrlenu(ratios->columns), column = 0;
    while (column < count && strcmp(ratios->columns[column].key, key) != 0)
        column++;
    double *values = ALLOCATE(double, request->index->by_function.count);
    AUTO_FREE struct ratio *cells = ALLOCATE(struct ratio, count + 1);
    for (function_id id = 0; id < request->index->by_function.count; id++) {
        bool has_value = column < count && costs[id].total;
        if (has_value)
            ratios_of_function(ratios, id, cells);
        values[id] = has_value ? cells[column].value : NAN;
    }
    return values;
}

static struct error *list_rows(struct browsing *browsing, const struct request *request,
                               const struct browse_row **rows)
{
    static const char *const orders[] = {[ORDER_SELF] = "self",
                                         [ORDER_TOTAL] = "total",
                                         [ORDER_NAME] = "name",
                                         [ORDER_MODULE] = "module",
                                         [ORDER_FILE] = "file",
                                         [ORDER_CALLS] = "calls",
                                         [ORDER_SELF_PER_CALL] = "self-each",
                                         [ORDER_TOTAL_PER_CALL] = "total-each"};
    struct browse *browse = &browsing->browse;
    size_t order = browse->order;
    const char *sort = request_word(request, "sort");
    const char *ratio =
        sort && text_starts_with(sort, ROW_RATIO_ORDER) ? sort + strlen(ROW_RATIO_ORDER) : NULL;
    if (ratio)
        order = ORDER_RATIO;
    else
        TRY(request_choice(request, "sort", orders, COUNT_OF(orders), &order));
    browse->order = (enum browse_order)order;
    browse->counts = document_call_counts(request->document);
    browse->is_reversed = request_flag(request, "reversed");
    const char *open = request_text(request, "open");
    const char *search = browse->kind == BROWSE_TREE ? NULL : request_word(request, "search");
    AUTO_FREE char *key = memory_format("%s %d %s %s", sort ? sort : "", browse->is_reversed,
                                        open ? open : "?", search ? search : "");
    struct row_cache *cache = &request->document->trees[browse->kind];
    if (!cache->key || strcmp(cache->key, key) != 0) {
        TRY(read_open_paths(browsing, request));
        AUTO_FREE double *ratios = ratio ? list_ratio(request, ratio) : NULL;
        browse->ratios = ratios;
        arrfree(cache->rows);
        cache->rows = browse_rows(browse);
        memory_replace_string(&cache->key, memory_copy_string(key));
    }
    *rows = cache->rows;
    return NULL;
}

static void write_index_of_path(const struct browse_row *rows, const function_id *path,
                                struct json *json)
{
    size_t found = 0;
    array_each (row, rows) {
        if (found == arrlenu(path) || row->depth < found)
            return;
        if (row->depth == found && row->function == path[found] && ++found == arrlenu(path))
            json_number(json, "index", (uint64_t)(row - rows));
    }
}

static void write_ancestors(const struct browse_row *rows, size_t first, struct json *json)
{
    uint32_t depth = first < arrlenu(rows) ? rows[first].depth : 0;
    AUTO_FREE function_id *ancestors = ALLOCATE(function_id, depth + 1);
    for (size_t row = first, wanted = depth; wanted; row--)
        if (rows[row].depth == wanted - 1)
            ancestors[--wanted] = rows[row].function;
    json_open(json, "ancestors", '[');
    for (uint32_t i = 0; i < depth; i++)
        json_number(json, NULL, ancestors[i]);
    json_close(json, ']');
}

// A nested row has the calls between its function and that of the row it stands under.
static void write_calls(const struct request *request, enum browse_kind kind,
                        const struct browse_row *row)
{
    const struct call_counts *counts = document_call_counts(request->document);
    if (!counts || (row->depth ? !counts->callers : kind == BROWSE_TREE))
        return;
    const struct browse_row *above = row;
    while (row->depth && above->depth >= row->depth)
        above--;
    CLEANUP(table_deinit) struct table texts = row_texts(request);
    bool is_caller = kind == BROWSE_HEAVY;
    struct call_cells cells =
        row->depth ? call_cells_of_pair(counts, (is_caller ? above : row)->function,
                                        (is_caller ? row : above)->function, &texts)
                   : call_cells_of_function(&counts->functions[row->function], &texts);
    row_write_calls(&cells, request->json);
}

struct error *route_rows(const struct request *request)
{
    uint64_t first = 0;
    uint64_t count = USUAL_ROWS;
    TRY(request_number(request, "first", 0, UINT32_MAX, &first));
    TRY(request_number(request, "count", 1, MOST_ROWS, &count));
    CLEANUP(browsing_deinit) struct browsing browsing = {0};
    const struct browse_row *rows = NULL;
    TRY(browsing_init(&browsing, request));
    const struct ratios *ratios = &request->document->ratios;
    bool is_heavy = browsing.browse.kind == BROWSE_HEAVY;
    TRY(is_heavy ? document_find_ratios(request->document) : NULL);
    TRY(list_rows(&browsing, request, &rows));

    struct json *json = request->json;
    request_write_scale(request);
    if (is_heavy)
        row_write_ratio_columns(ratios, json);
    json_number(json, "count", arrlenu(rows));
    json_number(json, "first", first);
    write_index_of_path(rows, browsing.path, json);
    write_ancestors(rows, first, json);
    json_open(json, "rows", '[');
    for (size_t i = first; i < arrlenu(rows) && i < first + count; i++) {
        json_open(json, NULL, '{');
        function_write_json(request->index, rows[i].function, json);
        cost_write_json(rows[i].cost, json);
        write_calls(request, browsing.browse.kind, &rows[i]);
        if (is_heavy && ratios->columns && !rows[i].depth)
            row_write_ratios(ratios, rows[i].function, json);
        json_number(json, "depth", rows[i].depth);
        json_flag(json, "has_children", rows[i].has_children);
        json_flag(json, "open", rows[i].is_open);
        json_flag(json, "match", browsing.matches && browsing.matches[rows[i].function]);
        json_close(json, '}');
    }
    json_close(json, ']');
    return NULL;
}

static bool open_path(const struct browse *browse, function_id **path)
{
    return path_set_add_all(browse->open, *path, arrlenu(*path), &(path_id){0});
}

static bool close_path(const struct browse *browse, function_id **path)
{
    path_set_remove(browse->open, *path);
    return true;
}

struct error *route_expand(const struct request *request)
{
    static const char *const names[] = {"open", "close", "hottest", "all", "find"};
    static browse_command *const actions[] = {open_path, close_path, browse_open_hottest,
                                              browse_open_all, browse_open_matches};
    size_t action = 0;
    TRY(request_choice(request, "action", names, COUNT_OF(names), &action));
    CLEANUP(browsing_deinit) struct browsing browsing = {0};
    TRY(browsing_init(&browsing, request));
    TRY(read_open_paths(&browsing, request));
    if (request_word(request, "function")) {
        function_id function;
        TRY(request_function(request, &function));
        free(browsing.matches);
        browsing.matches = ALLOCATE(bool, request->index->by_function.count);
        browsing.matches[function] = true;
        browsing.browse.matches = browsing.matches;
    }
    bool is_whole = actions[action](&browsing.browse, &browsing.path);
    AUTO_FREE char *open = path_set_format(&browsing.open);
    AUTO_FREE char *path = path_format(browsing.path);
    json_text(request->json, "open", open);
    json_text(request->json, "path", path);
    json_flag(request->json, "cut", !is_whole);
    return NULL;
}
