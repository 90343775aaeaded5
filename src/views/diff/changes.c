// The tables of how all else changed from the first recording to the last.
#include "query/compared_counts.h"
#include "views/diff/cells.h"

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
    static const enum gate_subject order[] = {GATE_ON_TOTAL, GATE_ON_ELAPSED, GATE_ON_CPU,
                                              GATE_ON_TOTAL};
    const enum gate_subject *subjects = order + (request->subject != GATE_ON_TOTAL);
    const struct comparison *comparison = request->comparison;
    diff_set_columns(request, table, figure_columns, sizeof(struct figure_row));
    for (size_t i = 0; i < COUNT_OF(order) - 1; i++) {
        AUTO_FREE char *name = diff_subject_name(comparison, subjects[i]);
        add_figure(table, gate_subject_name(subjects[i]), name,
                   diff_subject_unit(comparison, subjects[i]),
                   gate_compared(comparison, subjects[i]));
    }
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
        struct zone_change row = {.name = zone->name, diff_presence(zone->presence)};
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

static void add_counts(const struct diff_request *request, const struct compared_count *counts,
                       const char *caption, struct table *table)
{
    static const struct column columns[] = {
        COLUMN("name", NULL, COLUMN_TEXT, struct figure_row, key),
        COLUMN("unit", NULL, COLUMN_TEXT, struct figure_row, unit),
        CHANGE_DATA("", struct figure_row, cells),
        CHANGE_TEXT(struct figure_row, cells),
        COLUMN(NULL, "what", COLUMN_NAME, struct figure_row, name),
        {0},
    };
    diff_set_columns(request, table, columns, sizeof(struct figure_row));
    table->caption = memory_copy_string(caption);
    array_each (count, counts)
        if (diff_takes_row(request, table,
                           request->is_brief && count->compared.finding == FINDING_SAME))
            add_figure(table, count->name, count->name, count->unit, &count->compared);
}

#define CALLS_CAPTION "Calls, of the functions whose counts are known in every run:"
#define EVENTS_CAPTION "Counters:"

static struct error *lack_counts(const char *preset)
{
    return error_advise(error_new("the recordings have no such counts to compare"),
                        "Record each with `--preset %s`, and leave out filters and --focus.",
                        preset);
}

struct error *diff_calls(const struct diff_request *request, struct table *table)
{
    CLEANUP(compared_counts_free)
    struct compared_count *counts = compared_counts_of_calls(request->comparison);
    add_counts(request, counts, CALLS_CAPTION, table);
    return counts ? NULL : lack_counts("calls");
}

struct error *diff_counters(const struct diff_request *request, struct table *table)
{
    CLEANUP(compared_counts_free)
    struct compared_count *counts = compared_counts_of_events(request->comparison);
    add_counts(request, counts, EVENTS_CAPTION, table);
    return counts ? NULL : lack_counts("counters");
}

void diff_add_extras(const struct diff_request *request, struct table *table)
{
    CLEANUP(compared_zones_deinit) struct compared_zones zones;
    compared_zones_init(&zones, request->comparison);
    if (zones.zones)
        add_zones(request, &zones, table_add_section(table, "zones", false));
    if (zones.has_frames)
        add_frames(request, &zones, table_add_section(table, "frames", false));
    struct compared_count *counts = compared_counts_of_calls(request->comparison);
    if (counts)
        add_counts(request, counts, CALLS_CAPTION, table_add_section(table, "calls", false));
    compared_counts_free(&counts);
    counts = compared_counts_of_events(request->comparison);
    if (counts)
        add_counts(request, counts, EVENTS_CAPTION, table_add_section(table, "counters", false));
    compared_counts_free(&counts);
}
