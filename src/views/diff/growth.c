// The tables of how costs grow with the size of the problem.
#include <math.h>

#include "base/symbol_text.h"
#include "base/text.h"
#include "views/diff/series.h"

enum { SHOWN_LINES = 5, TITLE_WIDTH = 16 };

static double bytes_of(const struct diff_request *request, size_t side)
{
    return request->sizes && request->element_bytes
               ? request->sizes[side] * (double)request->element_bytes
               : NAN;
}

// "64,000", or where the size of an element is known "512 KiB".
static struct quantity diff_size(const struct diff_request *request, size_t side)
{
    if (!request->element_bytes)
        return diff_amount(METRIC_COUNT, request->sizes[side]);
    uint64_t bytes = (uint64_t)round(fmin(bytes_of(request, side), 1.8e19));
    return bytes % 1024 == 0 && bytes % 1000 ? quantity_binary(bytes) : quantity_bytes(bytes);
}

static struct quantity describe_cost(const struct diff_line *line, double cost)
{
    return diff_measured(line->unit, &line->compared->measure, cost);
}

static const struct run *run_of(const struct diff_request *request, size_t side)
{
    return &request->comparison->sides[side].analysis->index->profile->run;
}

// growth_cache_level() of a recording's problem; NULL if that is unknown.
static const char *diff_cache_level(const struct diff_request *request, size_t side)
{
    double bytes = bytes_of(request, side);
    return isnan(bytes) ? NULL : growth_cache_level(run_of(request, side), bytes);
}

void diff_describe_jumps(const struct diff_request *request, const struct growth *growth,
                         struct buffer *text)
{
    const char *gap = "";
    for (size_t side = 1; side < arrlenu(request->comparison->sides); side++) {
        if (growth->points[side].jump == 0)
            continue;
        buffer_format(text, "%s%.1f× at %s", gap, growth->points[side].jump,
                      diff_size(request, side).text);
        const char *from = diff_cache_level(request, side - 1);
        const char *to = diff_cache_level(request, side);
        if (from && to && from != to)
            buffer_format(text, " (%s → %s)", from, to);
        gap = ", ";
    }
}

static struct error *require_sizes(const struct diff_request *request)
{
    return request->sizes
               ? NULL
               : error_advise(error_usage("this view needs each recording's problem size"),
                              "Give them in order, as in `--sizes 1k,2k,4k`.");
}

struct growth_row {
    struct row_head head;
    const char *name;
    const char *module;
    const char *law;
    const char *fits;
    double fixed_cost;
    bool is_estimate;
    double exponent;
    struct interval bounds;
    const char *jumps;
    const char *cost_text;
    const char *exponent_text;
    const char *bounds_text;
    const char *fixed_text;
};

#define GROWTH_FIELD(key, title, type, member) COLUMN(key, title, type, struct growth_row, member)

static void add_growth(const struct diff_request *request, struct table *table,
                       const struct diff_line *line)
{
    struct growth growth;
    growth_fit(&growth, request->comparison, &line->compared->measure, request->sizes,
               request->element_bytes);
    AUTO_BUFFER struct buffer jumps = {0};
    diff_describe_jumps(request, &growth, &jumps);
    AUTO_FREE char *fits = diff_describe_laws(&growth);
    bool has_exponent = !isnan(growth.exponent);
    AUTO_FREE char *exponent = memory_format("%.2f", growth.exponent);
    AUTO_FREE char *bounds =
        memory_format("%.2f to %.2f", growth.exponent_bounds.low, growth.exponent_bounds.high);
    table_add(table, &(struct growth_row){
                         {.is_kernel = line->function && line->function->is_kernel},
                         line->name,
                         line->function ? line->function->module : NULL,
                         growth_law_name(growth.law),
                         table_keep(table, fits),
                         growth.law ? growth.fixed_cost : NAN,
                         line->compared->measure.is_estimate,
                         growth.exponent,
                         growth.exponent_bounds,
                         table_keep(table, buffer_text(&jumps)),
                         table_keep(table, describe_cost(line, line->compared->change.after).text),
                         has_exponent ? table_keep(table, exponent) : NULL,
                         has_exponent ? table_keep(table, bounds) : NULL,
                         growth.fixed_cost > 0
                             ? table_keep(table, describe_cost(line, growth.fixed_cost).text)
                             : NULL});
}

struct error *diff_growth(const struct diff_request *request, struct table *table)
{
    static const struct column columns[] = {
        GROWTH_FIELD("name", NULL, COLUMN_TEXT, name),
        GROWTH_FIELD("module", NULL, COLUMN_TEXT, module),
        GROWTH_FIELD("law", NULL, COLUMN_TEXT, law),
        GROWTH_FIELD("fixed_cost", NULL, COLUMN_REAL, fixed_cost),
        GROWTH_FIELD("estimated", NULL, COLUMN_FLAG, is_estimate),
        GROWTH_FIELD("exponent", NULL, COLUMN_REAL, exponent),
        GROWTH_FIELD("exponent_low", NULL, COLUMN_REAL, bounds.low),
        GROWTH_FIELD("exponent_high", NULL, COLUMN_REAL, bounds.high),
        GROWTH_FIELD(NULL, "at largest", COLUMN_FIGURE, cost_text),
        GROWTH_FIELD("fits", "fits", COLUMN_PICTURE, fits),
        GROWTH_FIELD(NULL, "plus fixed", COLUMN_FIGURE, fixed_text),
        GROWTH_FIELD(NULL, "exponent", COLUMN_FIGURE, exponent_text),
        GROWTH_FIELD(NULL, BOUNDS_TITLE, COLUMN_FIGURE, bounds_text),
        GROWTH_FIELD(NULL, "what", COLUMN_NAME, name),
        GROWTH_FIELD("jumps", "jumps", COLUMN_NOTE, jumps),
        {0},
    };
    TRY(require_sizes(request));
    diff_set_columns(request, table, columns, sizeof(struct growth_row));
    table->caption = memory_copy_string("How the whole and each function's own cost grow:");
    AUTO_ARRAY struct diff_line *lines = diff_list_lines(request, table);
    array_each (line, lines)
        add_growth(request, table, line);
    return NULL;
}

struct size_row {
    struct row_head head;
    const char *elements;
    const char *bytes;
    const char *level;
    const char *costs[SHOWN_LINES];
};

static char *describe_caches(const struct diff_request *request)
{
    const struct run *run = run_of(request, arrlenu(request->comparison->sides) - 1);
    const uint64_t levels[] = {run->l1_data_bytes, run->l2_bytes, run->l3_bytes};
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text, "Cost per %s; ▲ marks a jump.",
                  request->element_bytes == 1 ? "byte (--element-bytes makes it per element)"
                                              : "element");
    for (size_t i = 0; i < COUNT_OF(levels) && levels[i]; i++)
        buffer_format(&text, "%sL%zu %s", i ? ", " : " Caches: ", i + 1,
                      quantity_binary(levels[i]).text);
    if (levels[0])
        buffer_append_string(
            &text, request->element_bytes ? "." : ". --element-bytes sets the sizes beside them.");
    return buffer_take_text(&text);
}

static void add_cost_column(const struct diff_request *request, const struct diff_line *line,
                            size_t place, struct size_row *rows, struct table *table)
{
    AUTO_BUFFER struct buffer printable = {0};
    AUTO_BUFFER struct buffer title = {0};
    text_append_printable(&printable, line->name);
    symbol_append_short(&title, buffer_text(&printable), TITLE_WIDTH);
    arrput(table->own_columns,
           ((struct column){NULL, table_keep(table, buffer_text(&title)), COLUMN_FIGURE,
                            offsetof(struct size_row, costs) + place * sizeof *rows->costs,
                            place > 1}));
    struct growth growth;
    growth_fit(&growth, request->comparison, &line->compared->measure, request->sizes,
               request->element_bytes);
    for (size_t side = 0; side < arrlenu(request->comparison->sides); side++) {
        const struct growth_point *point = &growth.points[side];
        AUTO_FREE char *cell = memory_format("%s%s", point->jump > 0 ? "▲ " : "",
                                             describe_cost(line, point->per_element).text);
        rows[side].costs[place] = point->is_fitted ? table_keep(table, cell) : "-";
    }
}

struct error *diff_per_element(const struct diff_request *request, struct table *table)
{
    static const struct column columns[] = {
        COLUMN(NULL, "n", COLUMN_FIGURE, struct size_row, elements),
        COLUMN(NULL, "bytes", COLUMN_FIGURE, struct size_row, bytes),
        COLUMN(NULL, "fits in", COLUMN_PICTURE, struct size_row, level),
    };
    TRY(require_sizes(request));
    size_t count = arrlenu(request->comparison->sides);
    AUTO_FREE struct size_row *rows = ALLOCATE(struct size_row, count);
    AUTO_ARRAY struct diff_line *lines = diff_list_lines(request, table);
    table->omitted = table->is_cut = false;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        arrput(table->own_columns, columns[i]);
    for (size_t i = 0; i < MINIMUM(arrlenu(lines), (size_t)SHOWN_LINES); i++)
        add_cost_column(request, &lines[i], i, rows, table);
    arrput(table->own_columns, (struct column){0});
    table->columns = table->own_columns;
    table->row_size = sizeof *rows;
    table->caption = describe_caches(request);
    for (size_t side = 0; side < count; side++) {
        struct size_row *row = &rows[side];
        row->elements = table_keep(table, diff_amount(METRIC_COUNT, request->sizes[side]).text);
        row->bytes =
            request->element_bytes ? table_keep(table, diff_size(request, side).text) : NULL;
        row->level = diff_cache_level(request, side);
        table_add(table, row);
    }
    return NULL;
}

struct point_row {
    struct row_head head;
    const char *name;
    const char *module;
    const char *unit;
    const char *label;
    double value;
    bool is_estimate;
    struct interval bounds;
    double size;
    double bytes;
    const char *level;
    double per_element;
    double jump;
    const char *value_text;
    const char *bounds_text;
    const char *per_element_text;
};

#define POINT_FIELD(key, title, type, member) COLUMN(key, title, type, struct point_row, member)

static void add_points(const struct diff_request *request, struct table *table,
                       const struct diff_line *line)
{
    const struct measure *measure = &line->compared->measure;
    struct growth growth = {0};
    if (request->sizes)
        growth_fit(&growth, request->comparison, measure, request->sizes, request->element_bytes);
    for (size_t side = 0; side < arrlenu(request->comparison->sides); side++) {
        struct point_row row = {.name = line->name,
                                line->function ? line->function->module : NULL,
                                metric_unit_name(line->unit),
                                request->labels[side],
                                comparison_mean(request->comparison, measure, side),
                                measure->is_estimate,
                                comparison_bounds(request->comparison, measure, side),
                                request->sizes ? request->sizes[side] : NAN,
                                bytes_of(request, side),
                                diff_cache_level(request, side)};
        row.per_element = row.value / row.size;
        row.jump = growth.points[side].jump > 0 ? growth.points[side].jump : NAN;
        AUTO_FREE char *bounds =
            memory_format("%s to %s", diff_amount(line->unit, row.bounds.low).text,
                          diff_amount(line->unit, row.bounds.high).text);
        AUTO_FREE char *each =
            memory_format("%s%s", isnan(row.jump) ? "" : "▲ ",
                          request->sizes ? describe_cost(line, row.per_element).text : "");
        row.value_text = table_keep(table, describe_cost(line, row.value).text);
        row.bounds_text = table_keep(table, bounds);
        row.per_element_text = table_keep(table, each);
        table_add(table, &row);
    }
}

struct error *diff_points(const struct diff_request *request, struct table *table)
{
    const struct column columns[] = {
        POINT_FIELD(NULL, "a run", COLUMN_FIGURE, value_text),
        POINT_FIELD(NULL, BOUNDS_TITLE, COLUMN_FIGURE, bounds_text),
        POINT_FIELD(NULL, request->element_bytes == 1 ? "per byte" : "per element", COLUMN_FIGURE,
                    per_element_text),
        POINT_FIELD("name", "what", COLUMN_NAME, name),
        POINT_FIELD("module", NULL, COLUMN_TEXT, module),
        POINT_FIELD("recording", "recording", COLUMN_TEXT, label),
        POINT_FIELD("unit", NULL, COLUMN_TEXT, unit),
        POINT_FIELD("value", NULL, COLUMN_REAL, value),
        POINT_FIELD("estimated", NULL, COLUMN_FLAG, is_estimate),
        POINT_FIELD("low", NULL, COLUMN_REAL, bounds.low),
        POINT_FIELD("high", NULL, COLUMN_REAL, bounds.high),
        POINT_FIELD("size", NULL, COLUMN_REAL, size),
        POINT_FIELD("bytes", NULL, COLUMN_REAL, bytes),
        POINT_FIELD("fits_in", NULL, COLUMN_TEXT, level),
        POINT_FIELD("per_element", NULL, COLUMN_REAL, per_element),
        POINT_FIELD("jump", NULL, COLUMN_REAL, jump),
        {0},
    };
    diff_set_columns(request, table, columns, sizeof(struct point_row));
    table->caption = memory_copy_string("The whole and each function's own cost, by recording:");
    AUTO_ARRAY struct diff_line *lines = diff_list_lines(request, table);
    array_each (line, lines)
        add_points(request, table, line);
    return NULL;
}
