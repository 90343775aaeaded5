// The tables of a trend over several recordings.
#include <math.h>

#include "views/diff/series.h"

static int compare_lines(const void *left, const void *right)
{
    const struct diff_line *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(b->rank, a->rank) : COMPARE(a->function, b->function);
}

// The lowest and highest of the recordings' means.
static struct interval find_range(const struct comparison *comparison,
                                  const struct measure *measure)
{
    struct interval range = {INFINITY, 0};
    for (size_t side = 0; side < arrlenu(comparison->sides); side++) {
        double mean = comparison_mean(comparison, measure, side);
        range = (struct interval){fmin(range.low, mean), fmax(range.high, mean)};
    }
    return range;
}

struct diff_line *diff_list_lines(const struct diff_request *request, struct table *table)
{
    const struct comparison *comparison = request->comparison;
    AUTO_FREE char *name = diff_subject_name(comparison, request->subject);
    struct diff_line *lines = NULL;
    arrput(lines, ((struct diff_line){NULL, table_keep(table, name),
                                      gate_compared(comparison, request->subject),
                                      diff_subject_unit(comparison, request->subject), INFINITY}));
    double slight =
        request->is_brief ? find_range(comparison, &comparison->total.measure).high / 100 : 0;
    array_each (function, comparison->functions) {
        struct interval range = find_range(comparison, &function->self.measure);
        table->omitted += range.high > 0 && range.high <= slight;
        if (range.high > slight)
            arrput(lines, ((struct diff_line){function->function, function->function->label,
                                              &function->self, comparison->unit,
                                              request->sizes ? function->self.change.after
                                                             : range.high - range.low}));
    }
    array_sort(lines, compare_lines);
    if (request->limit && arrlenu(lines) > request->limit + 1) {
        table->omitted += arrlenu(lines) - request->limit - 1;
        arrsetlen(lines, request->limit + 1);
    }
    table->is_cut = table->omitted;
    return lines;
}

struct trend_row {
    struct row_head head;
    const char *name;
    const char *module;
    const char *unit;
    struct change_cells cells;
    const char *picture;
    const char *shape;
    uint64_t step; // a recording, from 1
    const char *step_label;
    double step_percent;
    const char *course;
};

#define TREND_FIELD(key, title, type, member) COLUMN(key, title, type, struct trend_row, member)

// From 0 up, so that noise looks as small as it is.
static void draw(const struct comparison *comparison, const struct measure *measure,
                 struct buffer *picture)
{
    enum { WIDEST = 24 };
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t count = arrlenu(comparison->sides), width = MINIMUM(count, (size_t)WIDEST);
    double highest = find_range(comparison, measure).high;
    for (size_t place = 0; place < width; place++) {
        double most = 0;
        for (size_t side = place * count / width; side < (place + 1) * count / width; side++)
            most = fmax(most, comparison_mean(comparison, measure, side));
        buffer_append_string(picture, bars[highest > 0 ? lround(7 * most / highest) : 0]);
    }
}

static void add_trend(const struct diff_request *request, struct table *table,
                      const struct diff_line *line)
{
    struct trend trend = trend_find(request->comparison, line->compared);
    double ratio = change_ratio(&trend.change);
    AUTO_BUFFER struct buffer picture = {0};
    AUTO_BUFFER struct buffer course = {0};
    draw(request->comparison, &line->compared->measure, &picture);
    if (trend.shape == TREND_FLAT || trend.shape == TREND_GRADUAL)
        buffer_append_string(&course, trend_shape_name(trend.shape));
    else
        buffer_format(&course, "%s at #%zu%s", isfinite(ratio) ? diff_percent(ratio).text : "new",
                      trend.step + 1, trend.shape == TREND_UNEVEN ? ", undone" : "");
    table_add(table, &(struct trend_row){{.is_kernel = line->function && line->function->is_kernel},
                                         line->name,
                                         line->function ? line->function->module : NULL,
                                         metric_unit_name(line->unit),
                                         change_cells_make(table, line->unit, line->compared),
                                         table_keep(table, buffer_text(&picture)),
                                         trend_shape_name(trend.shape),
                                         trend.step ? trend.step + 1 : 0,
                                         trend.step ? request->labels[trend.step] : NULL,
                                         trend.step && isfinite(ratio) ? 100 * (ratio - 1) : NAN,
                                         table_keep(table, buffer_text(&course))});
}

struct error *diff_trend(const struct diff_request *request, struct table *table)
{
    static const struct column columns[] = {
        TREND_FIELD("name", NULL, COLUMN_TEXT, name),
        TREND_FIELD("module", NULL, COLUMN_TEXT, module),
        TREND_FIELD("unit", NULL, COLUMN_TEXT, unit),
        TREND_FIELD("shape", NULL, COLUMN_TEXT, shape),
        TREND_FIELD("step", NULL, COLUMN_LINE, step),
        TREND_FIELD("step_recording", NULL, COLUMN_TEXT, step_label),
        TREND_FIELD("step_percent", NULL, COLUMN_REAL, step_percent),
        CHANGE_DATA("", struct trend_row, cells),
        TREND_FIELD(NULL, "first", COLUMN_FIGURE, cells.before_text),
        TREND_FIELD(NULL, "last", COLUMN_FIGURE, cells.after_text),
        TREND_FIELD(NULL, "by", COLUMN_FIGURE, cells.percent_text),
        SPARE_COLUMN(NULL, BOUNDS_TITLE, COLUMN_FIGURE, struct trend_row, cells.bounds_text),
        TREND_FIELD(NULL, "trend", COLUMN_PICTURE, picture),
        TREND_FIELD(NULL, "course", COLUMN_PICTURE, course),
        TREND_FIELD(NULL, "what", COLUMN_NAME, name),
        {0},
    };
    diff_set_columns(request, table, columns, sizeof(struct trend_row));
    table->caption = memory_copy_string("The whole, and the functions whose own cost moved most:");
    AUTO_ARRAY struct diff_line *lines = diff_list_lines(request, table);
    array_each (line, lines)
        add_trend(request, table, line);
    return NULL;
}

struct recording_row {
    struct row_head head;
    uint64_t number;
    const char *label;
    uint64_t runs;
    double value;
    bool is_estimate;
    const char *value_text;
    struct change_cells step;
};

#define RECORDING_FIELD(key, title, type, member) \
    COLUMN(key, title, type, struct recording_row, member)

struct error *diff_recordings(const struct diff_request *request, struct table *table)
{
    static const struct column columns[] = {
        RECORDING_FIELD("number", "#", COLUMN_NUMBER, number),
        RECORDING_FIELD("name", NULL, COLUMN_TEXT, label),
        RECORDING_FIELD("runs", "runs", COLUMN_COUNT, runs),
        RECORDING_FIELD("value", NULL, COLUMN_REAL, value),
        RECORDING_FIELD("estimated", NULL, COLUMN_FLAG, is_estimate),
        CHANGE_DATA("step_", struct recording_row, step),
        RECORDING_FIELD(NULL, "a run", COLUMN_FIGURE, value_text),
        RECORDING_FIELD(NULL, "step", COLUMN_FIGURE, step.percent_text),
        RECORDING_FIELD(NULL, BOUNDS_TITLE, COLUMN_FIGURE, step.bounds_text),
        RECORDING_FIELD(NULL, "verdict", COLUMN_PICTURE, step.finding),
        RECORDING_FIELD(NULL, "recording", COLUMN_LABEL, label),
        {0},
    };
    const struct comparison *comparison = request->comparison;
    const struct measure *measure = &gate_compared(comparison, request->subject)->measure;
    enum metric_unit unit = diff_subject_unit(comparison, request->subject);
    AUTO_FREE char *name = diff_subject_name(comparison, request->subject);
    diff_set_columns(request, table, columns, sizeof(struct recording_row));
    table->caption = memory_format("Each recording's %s, against the one before:", name);
    AUTO_FREE struct compared *steps = trend_steps(comparison, measure, 1);
    for (size_t side = 0; side < arrlenu(comparison->sides); side++) {
        double mean = comparison_mean(comparison, measure, side);
        table_add(table, &(struct recording_row){
                             {0},
                             side + 1,
                             request->labels[side],
                             comparison->sides[side].run_count,
                             mean,
                             measure->is_estimate,
                             table_keep(table, diff_measured(unit, measure, mean).text),
                             change_cells_make(table, unit, &steps[side])});
    }
    return NULL;
}
