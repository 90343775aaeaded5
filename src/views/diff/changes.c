// The tables of what changed from the first recording to the last.
#include <math.h>

#include "views/diff/cells.h"

static const char *const presences[] = {[PRESENT_NEW] = "new", [PRESENT_GONE] = "gone"};

struct figure_row {
    struct row_head head;
    const char *key;
    const char *name;
    const char *unit;
    struct change_cells cells;
};

static const struct column figure_columns[] = {
    COLUMN("name", NULL, COLUMN_TEXT, struct figure_row, key),
    COLUMN("unit", NULL, COLUMN_TEXT, struct figure_row, unit),
    CHANGE_DATA("", struct figure_row, cells),
    CHANGE_TEXT(struct figure_row, cells),
    COLUMN(NULL, "what", COLUMN_LABEL, struct figure_row, name),
    {0},
};

static void add_figure(struct table *table, const char *key, const char *name,
                       enum metric_unit unit, const struct compared *compared)
{
    if (compared->measure.values)
        table_add(table, &(struct figure_row){{0},
                                              key,
                                              table_keep(table, name),
                                              metric_unit_name(unit),
                                              change_cells_make(table, unit, compared)});
}

struct error *diff_overall(const struct diff_request *request, struct table *table)
{
    static const enum gate_subject subjects[] = {GATE_ON_ELAPSED, GATE_ON_CPU, GATE_ON_TOTAL};
    const struct comparison *comparison = request->comparison;
    diff_set_columns(request, table, figure_columns, sizeof(struct figure_row));
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        AUTO_FREE char *name = diff_subject_name(comparison, subjects[i]);
        add_figure(table, gate_subject_name(subjects[i]), name,
                   diff_subject_unit(comparison, subjects[i]),
                   gate_compared(comparison, subjects[i]));
    }
    return NULL;
}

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
    if ((request->is_brief && !has_weight) ||
        !diff_takes_row(request, table,
                        diff_is_slight(request, shown, fmax(whole->before, whole->after))))
        return;
    enum metric_unit unit = request->comparison->unit;
    struct function_change row = {{.is_kernel = function->function->is_kernel},
                                  function->function->name,
                                  function->function->label,
                                  diff_place(function->function),
                                  presences[function->presence],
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

struct zone_change {
    struct row_head head;
    const char *name;
    const char *presence;
    struct change_cells figures[ZONE_FIGURE_COUNT];
    struct change_cells shown;
    const char *briefs[ZONE_FIGURE_COUNT];
};

#define ZONE_BRIEF(title, figure) \
    SPARE_COLUMN(NULL, title, COLUMN_FIGURE, struct zone_change, briefs[figure])

static const struct column zone_columns[] = {
    COLUMN("name", NULL, COLUMN_TEXT, struct zone_change, name),
    COLUMN("presence", NULL, COLUMN_TEXT, struct zone_change, presence),
    CHANGE_DATA("self_", struct zone_change, figures[ZONE_SELF]),
    CHANGE_DATA("total_", struct zone_change, figures[ZONE_TOTAL]),
    CHANGE_DATA("calls_", struct zone_change, figures[ZONE_CALLS]),
    CHANGE_DATA("mean_", struct zone_change, figures[ZONE_MEAN]),
    CHANGE_DATA("median_", struct zone_change, figures[ZONE_MEDIAN]),
    CHANGE_DATA("p99_", struct zone_change, figures[ZONE_P99]),
    CHANGE_TEXT(struct zone_change, shown),
    COLUMN(NULL, "zone", COLUMN_NAME, struct zone_change, name),
    ZONE_BRIEF("calls", ZONE_CALLS),
    ZONE_BRIEF("per call", ZONE_MEAN),
    ZONE_BRIEF("p99", ZONE_P99),
    {0},
};

static enum metric_unit unit_of(enum zone_figure figure)
{
    return figure == ZONE_CALLS ? METRIC_COUNT : METRIC_NS;
}

static void add_zones(const struct diff_request *request, const struct compared_zones *zones,
                      struct table *table)
{
    diff_set_columns(request, table, zone_columns, sizeof(struct zone_change));
    table->caption = memory_copy_string("Zones by the change in their self time:");
    array_each (zone, zones->zones) {
        if (!diff_takes_row(request, table, false))
            continue;
        struct zone_change row = {.name = zone->name, presences[zone->presence]};
        for (enum zone_figure figure = 0; figure < ZONE_FIGURE_COUNT; figure++) {
            const struct compared *compared = &zone->figures[figure];
            struct change_cells *cells = &row.figures[figure];
            *cells = change_cells_make(table, unit_of(figure), compared);
            row.briefs[figure] =
                finding_is_sure(compared->finding) ? cells->percent_text : cells->finding;
        }
        row.shown = row.figures[ZONE_SELF];
        row.shown.percent_text = row.presence ? row.presence : row.shown.percent_text;
        table_add(table, &row);
    }
}

static void add_frames(const struct diff_request *request, const struct compared_zones *zones,
                       struct table *table)
{
    static const char *const names[ZONE_FIGURE_COUNT] = {[ZONE_CALLS] = "frames",
                                                         [ZONE_MEAN] = "mean time",
                                                         [ZONE_MEDIAN] = "median",
                                                         [ZONE_P99] = "p99"};
    diff_set_columns(request, table, figure_columns, sizeof(struct figure_row));
    table->caption = memory_copy_string("Frames:");
    for (enum zone_figure figure = ZONE_CALLS; figure < ZONE_FIGURE_COUNT; figure++)
        add_figure(table, figure == ZONE_CALLS ? "count" : zone_figure_name(figure), names[figure],
                   unit_of(figure), &zones->frames.figures[figure]);
}

struct error *diff_zones(const struct diff_request *request, struct table *table)
{
    CLEANUP(compared_zones_deinit) struct compared_zones zones;
    compared_zones_init(&zones, request->comparison);
    add_zones(request, &zones, table);
    return zones.zones ? NULL
                       : error_advise(error_new("the recordings have no zones to compare"),
                                      "Mark some with DOGFISH_ZONE(\"name\") from <dogfish.h>.");
}

struct error *diff_frames(const struct diff_request *request, struct table *table)
{
    CLEANUP(compared_zones_deinit) struct compared_zones zones;
    compared_zones_init(&zones, request->comparison);
    add_frames(request, &zones, table);
    return zones.has_frames ? NULL
                            : error_advise(error_new("not every run has frames to compare"),
                                           "Mark them with DOGFISH_FRAME() from <dogfish.h>.");
}

void diff_add_marks(const struct diff_request *request, struct table *table)
{
    CLEANUP(compared_zones_deinit) struct compared_zones zones;
    compared_zones_init(&zones, request->comparison);
    if (zones.zones)
        add_zones(request, &zones, table_add_section(table, "zones", false));
    if (zones.has_frames)
        add_frames(request, &zones, table_add_section(table, "frames", false));
}
