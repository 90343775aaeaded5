// The tables of how functions changed from the first recording to the last.
#include <math.h>

#include "views/diff/cells.h"

struct function_change {
    struct row_head head;
    const char *name;
    const char *label;
    struct place place;
    const char *presence;
    const char *traded_with;
    struct change_cells shown;
    struct change_cells self;
    struct change_cells total;
};

#define FUNCTION_FIELD(key, title, type, member) \
    COLUMN(key, title, type, struct function_change, member)

static const struct column function_columns[] = {
    FUNCTION_FIELD("name", NULL, COLUMN_TEXT, name),
    FUNCTION_FIELD("module", NULL, COLUMN_TEXT, place.module),
    FUNCTION_FIELD("file", NULL, COLUMN_TEXT, place.file),
    FUNCTION_FIELD("line", NULL, COLUMN_LINE, place.line),
    FUNCTION_FIELD("kernel", NULL, COLUMN_FLAG, head.is_kernel),
    FUNCTION_FIELD("presence", NULL, COLUMN_TEXT, presence),
    FUNCTION_FIELD("traded_with", NULL, COLUMN_TEXT, traded_with),
    CHANGE_DATA("self_", struct function_change, self),
    CHANGE_DATA("total_", struct function_change, total),
    CHANGE_TEXT(struct function_change, shown),
    FUNCTION_FIELD(NULL, "function", COLUMN_NAME, label),
    SPARE_COLUMN(NULL, "defined at", COLUMN_PLACE, struct function_change, place),
    {0},
};

static void add_function(const struct diff_request *request, struct table *table,
                         const struct compared_function *function, bool shows_total)
{
    const struct change *whole = &request->comparison->total.change;
    const struct compared *shown = shows_total ? &function->total : &function->self;
    bool has_weight = shown->change.before > 0 || shown->change.after > 0;
    if ((request->is_for_people && !has_weight) ||
        !diff_takes_row(request, table,
                        diff_is_slight(request, shown, fmax(whole->before, whole->after))))
        return;
    enum metric_unit unit = request->comparison->unit;
    struct function_change row = {{.is_kernel = function->function->is_kernel},
                                  function->function->name,
                                  function->function->label,
                                  diff_place(function->function),
                                  diff_presence(function->presence),
                                  function->traded_with ? function->traded_with->name : NULL,
                                  .self = change_cells_make(table, unit, &function->self),
                                  change_cells_make(table, unit, &function->total)};
    row.shown = shows_total ? row.total : row.self;
    row.shown.percent_text = row.presence ? row.presence : row.shown.percent_text;
    table_add(table, &row);
}

static void begin_functions(const struct diff_request *request, struct table *table,
                            const char *scope)
{
    AUTO_FREE char *name = diff_subject_name(request->comparison, GATE_ON_TOTAL);
    diff_set_columns(request, table, function_columns, sizeof(struct function_change));
    table->caption = memory_format("Functions by the change in %s, %s:", name, scope);
}

struct error *diff_functions(const struct diff_request *request, struct table *table)
{
    begin_functions(request, table, "in their own code");
    array_each (function, request->comparison->functions)
        add_function(request, table, function, false);
    return NULL;
}

static int compare_totals(const void *left, const void *right)
{
    const struct compared_function *a = *(const struct compared_function *const *)left;
    const struct compared_function *b = *(const struct compared_function *const *)right;
    int order = COMPARE(fabs(compared_difference(&b->total)), fabs(compared_difference(&a->total)));
    return order ? order : COMPARE(a, b);
}

struct error *diff_inclusive(const struct diff_request *request, struct table *table)
{
    begin_functions(request, table, "with all that they call");
    AUTO_ARRAY const struct compared_function **order = NULL;
    array_each (function, request->comparison->functions)
        arrput(order, function);
    array_sort(order, compare_totals); // NOLINT(bugprone-sizeof-expression)
    array_each (function, order)
        add_function(request, table, *function, true);
    return NULL;
}
