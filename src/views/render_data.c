// Reports for programs: JSON and CSV.
#include <math.h>

#include "base/array.h"
#include "base/text.h"
#include "views/headline.h"
#include "views/render.h"

enum { FLUSH_BYTES = 1 << 16 };

// A cell as a program sees it.
struct value {
    enum { VALUE_NULL, VALUE_TEXT, VALUE_NUMBER, VALUE_FLAG, VALUE_REAL } kind;
    const char *text;
    uint64_t number;
    double real;
};

static struct value value_of(const struct table *table, const struct row_head *row,
                             const struct column *column)
{
    if (column_holds_text(column)) {
        const char *text = CELL(const char *, row, column);
        return (struct value){text ? VALUE_TEXT : VALUE_NULL, text};
    }
    if (column->type == COLUMN_FLAG)
        return (struct value){VALUE_FLAG, .number = CELL(bool, row, column)};
    if (column->type == COLUMN_REAL)
        return (struct value){VALUE_REAL, .real = CELL(double, row, column)};
    if (column->type == COLUMN_CHANGE)
        return (struct value){VALUE_REAL, .real = (double)CELL(int64_t, row, column)};
    uint64_t number = CELL(uint64_t, row, column);
    if ((column->type == COLUMN_LINE && !number) ||
        ((column->type == COLUMN_OPTIONAL || column->type == COLUMN_DURATION) &&
         number == CELL_UNKNOWN) ||
        (column->type == COLUMN_TIME && !table->ns_per_unit))
        return (struct value){VALUE_NULL};
    return (struct value){
        VALUE_NUMBER, .number = column->type == COLUMN_TIME ? number * table->ns_per_unit : number};
}

void render_notices_json(const struct notice *notices, struct json *json)
{
    json_open(json, "notices", '[');
    array_each (notice, notices) {
        json_open(json, NULL, '{');
        json_text(json, "id", notice->id);
        json_text(json, "message", notice->message);
        json_text(json, "remedy", notice->remedy);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_json_cells(const struct table *table, const struct row_head *row,
                             struct json *json)
{
    column_each (column, table) {
        if (!column->key)
            continue;
        struct value value = value_of(table, row, column);
        if (value.kind == VALUE_NUMBER)
            json_number(json, column->key, value.number);
        else if (value.kind == VALUE_REAL)
            json_real(json, column->key, value.real);
        else if (value.kind == VALUE_FLAG)
            json_flag(json, column->key, value.number);
        else
            json_text(json, column->key, value.text);
    }
}

static void write_json_rows(const struct table *table, struct json *json, FILE *out)
{
    size_t count = table_row_count(table);
    for (size_t i = 0; i < count && !(out && ferror(out)); i++) {
        const struct row_head *row = table_row(table, i);
        json_open(json, NULL, '{');
        write_json_cells(table, row, json);
        if (table->children_key) {
            json_flag(json, "cut", row->has_more);
            json_open(json, table->children_key, '[');
        }
        uint32_t next_depth = i + 1 < count ? table_row(table, i + 1)->depth : 0;
        for (uint32_t depth = next_depth; depth <= row->depth; depth++) {
            if (table->children_key)
                json_close(json, ']');
            json_close(json, '}');
        }
        if (out && json->out->size >= FLUSH_BYTES)
            render_flush(json->out, out);
    }
}

void render_rows_json(struct table *table, const char *key, struct json *json, FILE *out)
{
    if (table->is_record) {
        json_open(json, key, '{');
        write_json_cells(table, table_row(table, 0), json);
        json_close(json, '}');
        return;
    }
    json_open(json, key, '[');
    do
        write_json_rows(table, json, out);
    while (!(out && ferror(out)) && table_turn_page(table));
    json_close(json, ']');
}

void render_report_json(const struct report *report, struct json *json, FILE *out)
{
    AUTO_FREE char *headline = headline_make(report->analysis->index);
    json_text(json, "view", report->view->name);
    json_text(json, "headline", headline);
    if (!report->view->ignores_stacks) {
        json_text(json, "metric", report->analysis->metric.name);
        json_text(json, "unit", metric_unit_name(report->table->unit));
        json_number(json, "ns_per_unit", report->table->ns_per_unit);
        json_number(json, "total", report->table->total);
    }
    json_flag(json, "cut", report->table->is_cut);
    AUTO_ARRAY struct notice *notices = render_list_notices(report);
    render_notices_json(notices, json);
    json_text(json, "caption", report->table->caption);
    json_number(json, "omitted", report->table->omitted);
    render_rows_json(report->table, "rows", json, out);
    array_each (section, report->table->sections)
        render_rows_json(section, section->key, json, out);
}

void render_json(const struct report *report, UNUSED struct terminal terminal, FILE *out)
{
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    render_report_json(report, &json, out);
    buffer_append_string(&text, "}\n");
    render_flush(&text, out);
}

// `row` is NULL for the keys.
static void append_csv_row(const struct table *table, const struct row_head *row,
                           struct buffer *text)
{
    if (table->children_key && row)
        buffer_format(text, "%u,", row->depth);
    else if (table->children_key)
        buffer_append_string(text, "depth,");
    column_each (column, table) {
        if (!column->key)
            continue;
        struct value value =
            row ? value_of(table, row, column) : (struct value){VALUE_TEXT, column->key};
        if (value.kind == VALUE_TEXT)
            text_append_csv(text, value.text);
        else if (value.kind == VALUE_NUMBER)
            json_number(&(struct json){text}, NULL, value.number); // the same digits, faster
        else if (value.kind == VALUE_REAL && !isnan(value.real))
            json_real(&(struct json){text}, NULL, value.real);
        else if (value.kind == VALUE_FLAG)
            buffer_append_string(text, value.number ? "true" : "false");
        buffer_append_string(text, ",");
    }
    text->size--;
    buffer_append_string(text, "\n");
}

void render_csv(const struct report *report, UNUSED struct terminal terminal, FILE *out)
{
    AUTO_BUFFER struct buffer text = {0};
    append_csv_row(report->table, NULL, &text);
    do {
        for (size_t i = 0; i < table_row_count(report->table); i++) {
            append_csv_row(report->table, table_row(report->table, i), &text);
            if (text.size >= FLUSH_BYTES)
                render_flush(&text, out);
        }
    } while (!ferror(out) && table_turn_page(report->table));
    render_flush(&text, out);
}
