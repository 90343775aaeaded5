// The routes about the functions of a comparison: as rows, as a flame graph, and in each recording.
#include <math.h>

#include "query/path_set.h"
#include "server/diff_request.h"
#include "server/routes.h"

enum { USUAL_ROWS = 100, MOST_ROWS = 1000, USUAL_WIDTH = 1000, MOST_WIDTH = 8192 };
enum { MOST_BOXES = 20000 };

enum row_order { BY_SIZE, BY_CHANGE, BY_PERCENT, BY_BEFORE, BY_AFTER, BY_NAME, BY_MODULE };

static const char *const order_names[] = {"size",  "change", "percent", "before",
                                          "after", "name",   "module"};

struct sorting {
    size_t order;
    size_t is_of_total;
    bool is_reversed;
};

static const struct compared *figure_of(const struct compared_function *row, struct sorting sorting)
{
    return sorting.is_of_total ? &row->total : &row->self;
}

static double rank_of(const struct compared_function *row, struct sorting sorting)
{
    const struct compared *figure = figure_of(row, sorting);
    const double ranks[] = {[BY_SIZE] = fabs(compared_difference(figure)),
                            [BY_CHANGE] = compared_difference(figure),
                            [BY_PERCENT] = change_ratio(&figure->change),
                            [BY_BEFORE] = figure->change.before,
                            [BY_AFTER] = figure->change.after};
    return ranks[sorting.order < BY_NAME ? sorting.order : BY_SIZE];
}

// Numbers fall and text rises.
static int compare_rows(const void *left, const void *right, void *context)
{
    const struct compared_function *a = left, *b = right;
    struct sorting sorting = *(struct sorting *)context;
    int order = sorting.order == BY_NAME     ? strcasecmp(a->function->name, b->function->name)
                : sorting.order == BY_MODULE ? strcasecmp(a->function->module, b->function->module)
                                             : COMPARE(rank_of(b, sorting), rank_of(a, sorting));
    if (order)
        return sorting.is_reversed ? -order : order;
    sorting.order = BY_SIZE;
    order = COMPARE(rank_of(b, sorting), rank_of(a, sorting));
    return order ? order : COMPARE(a->key, b->key);
}

static void keep_and_sort(struct compared_function *rows, struct sorting sorting, bool wants_sure)
{
    size_t count = 0;
    array_each (row, rows) {
        const struct compared *figure = figure_of(row, sorting);
        if (wants_sure ? finding_is_sure(figure->finding)
                       : figure->change.before > 0 || figure->change.after > 0)
            rows[count++] = *row;
    }
    if (!rows)
        return;
    arrsetlen(rows, count);
    qsort_r(rows, count, sizeof *rows, compare_rows, &sorting);
}

struct error *route_diff_rows(const struct request *request)
{
    static const char *const figures[] = {"self", "total"};
    struct sorting sorting = {.is_reversed = request_flag(request, "reversed")};
    uint64_t first = 0, count = USUAL_ROWS, located = MATCH_ABSENT;
    TRY(request_choice(request, "figure", figures, COUNT_OF(figures), &sorting.is_of_total));
    TRY(request_choice(request, "sort", order_names, COUNT_OF(order_names), &sorting.order));
    TRY(request_number(request, "first", 0, UINT32_MAX, &first));
    TRY(request_number(request, "count", 1, MOST_ROWS, &count));
    TRY(request_number(request, "function", 0, UINT32_MAX, &located));
    CLEANUP(diff_question_deinit) struct diff_question question;
    TRY(diff_question_init(&question, request));
    diff_question_narrow(&question, request);
    struct compared_function *rows = question.narrowed.functions;
    keep_and_sort(rows, sorting, request_flag(request, "sure"));

    struct json *json = request->json;
    json_text(json, "unit", metric_unit_name(question.narrowed.unit));
    json_number(json, "count", arrlenu(rows));
    array_each (row, rows)
        if (row->key == located)
            json_number(json, "index", (uint64_t)(row - rows));
    first = MINIMUM(first, arrlenu(rows));
    count = MINIMUM(count, arrlenu(rows) - first);
    if (rows) {
        memmove(rows, rows + first, count * sizeof *rows);
        arrsetlen(rows, count);
    }
    json_number(json, "first", first);
    json_open(json, "functions", '[');
    array_each (row, rows)
        diff_write_function(request, row->key);
    json_close(json, ']');
    return diff_question_write(&question, diff_functions, "rows", json);
}

struct error *route_diff_function(const struct request *request)
{
    const struct comparison *comparison = &request->contrast->lineup.comparison;
    uint64_t key = UINT64_MAX;
    TRY(request_number(request, "function", 0, arrlenu(comparison->match.functions) - 1, &key));
    if (key == UINT64_MAX)
        return error_usage("this needs `function`, the id of a row");
    struct json *json = request->json;
    json_open(json, "functions", '[');
    diff_write_function(request, (uint32_t)key);
    json_close(json, ']');
    json_flag(json, "is_code", !comparison->match.functions[key].is_marker);
    json_open(json, "ids", '[');
    for (size_t side = 0; side < arrlenu(comparison->sides); side++) {
        // Of the pieces that a compiler made of it, the one with the most cost of its own.
        const struct analysis *analysis = comparison->sides[side].analysis;
        AUTO_FREE struct cost *costs = analysis_costs(analysis, &analysis->index->by_function);
        double best = NAN;
        struct cost most = {0};
        for (function_id id = 0; id < analysis->index->by_function.count; id++) {
            if (comparison->match.sides[side].key_of[id] != key ||
                (costs[id].self == most.self ? costs[id].total <= most.total
                                             : costs[id].self < most.self))
                continue;
            best = id;
            most = costs[id];
        }
        json_real(json, NULL, best);
    }
    json_close(json, ']');
    return NULL;
}

static void write_box(const struct compared_box *box, struct json *json)
{
    const struct change *change = &box->total.change;
    const double figures[] = {change->before,          change->after,     change->difference.low,
                              change->difference.high, change->ratio.low, change->ratio.high,
                              box->self_before,        box->self_after};
    json_open(json, NULL, '[');
    json_number(json, NULL, box->depth);
    json_number(json, NULL, box->key);
    json_real(json, NULL, box->width);
    json_text(json, NULL, finding_name(box->total.finding));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_real(json, NULL, figures[i]);
    json_close(json, ']');
}

struct error *route_diff_flame(const struct request *request)
{
    static const char *const widths[] = {"before", "after", "larger"};
    size_t width = WIDTH_LARGER;
    uint64_t pixels = USUAL_WIDTH;
    const char *text = request_word(request, "path");
    AUTO_ARRAY function_id *path = NULL;
    TRY(request_choice(request, "widths", widths, COUNT_OF(widths), &width));
    TRY(request_number(request, "width", 1, MOST_WIDTH, &pixels));
    TRY(path_parse(text ? text : "", &path));
    const struct compared_tree *tree = contrast_tree(request->contrast);
    struct compared_boxes shown = compared_tree_boxes(
        tree, (struct box_request){path, (enum path_width)width, pixels, MOST_BOXES});
    AUTO_ARRAY struct compared_box *boxes = shown.boxes;

    struct json *json = request->json;
    json_text(json, "unit", metric_unit_name(tree->comparison->unit));
    json_real(json, "total", tree->nodes->widths[width]);
    json_number(json, "root_depth", shown.root_depth);
    json_flag(json, "cut", shown.is_cut);
    AUTO_FREE bool *is_written = ALLOCATE(bool, arrlenu(tree->comparison->match.functions));
    json_open(json, "functions", '[');
    array_each (box, boxes) {
        if (!is_written[box->key])
            diff_write_function(request, box->key);
        is_written[box->key] = true;
    }
    json_close(json, ']');
    json_open(json, "boxes", '[');
    array_each (box, boxes)
        write_box(box, json);
    json_close(json, ']');
    return NULL;
}
