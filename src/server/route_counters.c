// The routes of the counter spreadsheet: a page of its rows, its charts, and all of it as CSV.
#include "model/members.h"
#include "server/routes.h"
#include "views/render.h"
#include "views/sheet_text.h"

enum { USUAL_ROWS = 100, MOST_ROWS = 1000, MOST_CSV_ROWS = 200000 };

static struct error *read_by(const struct request *request, unsigned *by)
{
    const char *list = request_word(request, "by");
    *by = BY_INTERVAL;
    return list ? request_blame("by", sheet_parse_by(list, by)) : NULL;
}

static void write_columns(const struct sheet *sheet, const struct formula_value *totals,
                          struct json *json)
{
    json_open(json, "columns", '[');
    array_each (column, sheet->columns) {
        struct formula_value total = totals[column->slot];
        json_open(json, NULL, '{');
        json_text(json, "name", column->name);
        json_text(json, "unit", column->unit);
        json_text(json, "help", column->help);
        json_text(json, "formula", column->formula ? column->formula->formula.expression : NULL);
        json_flag(json, "built_in", column->formula && column->formula->built_in);
        json_flag(json, "available", !column->reason);
        json_text(json, "reason", sheet_explain(column, total));
        json_real(json, "total", total.number);
        json_number(json, "marks", total.marks);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_owner(const struct sheet *sheet, const struct sheet_row *row, unsigned by,
                        struct json *json)
{
    const struct profile *profile = sheet->profile;
    struct sheet_owner owner = sheet_owner_of(sheet, row, by);
    if (row->thread)
        request_write_whereabouts(profile,
                                  &profile->processes[profile->threads[row->thread].process], json);
    if (owner.name)
        json_text(json, "name", owner.name);
    if (owner.pid != UINT64_MAX)
        json_number(json, "pid", owner.pid);
    if (owner.tid != UINT64_MAX)
        json_number(json, "tid", owner.tid);
    if (owner.cpu == UINT64_MAX)
        return;
    struct process of_cpu = {.host = cluster_host_of_cpu(&profile->cluster, row->cpu)};
    request_write_whereabouts(profile, &of_cpu, json);
    json_number(json, "cpu", members_local_cpu(profile, row->cpu));
}

static void write_row(const struct sheet *sheet, const struct sheet_row *row, unsigned by,
                      struct json *json)
{
    AUTO_FREE struct formula_value *values = sheet_values(sheet, row);
    json_open(json, NULL, '{');
    json_number(json, "start_ns", row->start_ns);
    json_number(json, "end_ns", row->end_ns);
    write_owner(sheet, row, by, json);
    json_open(json, "values", '[');
    array_each (column, sheet->columns)
        json_real(json, NULL, values[column->slot].number);
    json_close(json, ']');
    json_open(json, "marks", '[');
    array_each (column, sheet->columns)
        json_number(json, NULL, values[column->slot].marks);
    json_close(json, ']');
    json_close(json, '}');
}

static void write_sheet(const struct sheet *sheet, unsigned by, size_t first, size_t count,
                        struct json *json)
{
    AUTO_FREE struct formula_value *totals = sheet_values(sheet, &sheet->total);
    write_columns(sheet, totals, json);
    json_number(json, "duration_ns", sheet->total.duration_ns);
    json_number(json, "count", arrlenu(sheet->rows));
    json_number(json, "first", first);
    json_open(json, "rows", '[');
    for (size_t i = first; i < arrlenu(sheet->rows) && i - first < count; i++)
        write_row(sheet, &sheet->rows[i], by, json);
    json_close(json, ']');
    CLEANUP(notices_free) struct notice *notices = NULL;
    sheet_add_notices(sheet, totals, &notices);
    render_notices_json(notices, json);
}

struct error *route_counters(const struct request *request)
{
    struct sheet_layout layout = {0};
    uint64_t first = 0, count = USUAL_ROWS;
    TRY(read_by(request, &layout.by));
    TRY(request_number(request, "first", 0, UINT32_MAX, &first));
    TRY(request_number(request, "count", 0, MOST_ROWS, &count));
    CLEANUP(sheet_deinit) struct sheet sheet;
    TRY(sheet_init(&sheet, request->index->profile, request->query, layout));
    write_sheet(&sheet, layout.by, first, count, request->json);
    return NULL;
}

struct error *route_counter_charts(const struct request *request)
{
    struct window window;
    TRY(request_window(request, &window));
    struct sheet_layout layout = {BY_INTERVAL, window.cell_ns, window.from_ns, window.to_ns};
    CLEANUP(sheet_deinit) struct sheet sheet;
    TRY(sheet_init(&sheet, request->index->profile, request->query, layout));
    write_sheet(&sheet, layout.by, 0, SIZE_MAX, request->json);
    return NULL;
}

struct error *route_counter_csv(const struct request *request)
{
    struct view_request wish = {request->analysis, MOST_CSV_ROWS};
    TRY(read_by(request, &wish.by));
    CLEANUP(table_deinit) struct table table = {0};
    TRY(view_counters(&wish, &table));
    if (table.omitted)
        return error_advise(error_new("the page saves at most %d rows", MOST_CSV_ROWS),
                            "Narrow the time range, or run `dogfish report --view counters "
                            "--format csv`.");
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = memory_require(open_memstream(&text, &size));
    render_csv(&(struct report){.table = &table}, (struct terminal){0}, out);
    fclose(out);
    json_text(request->json, "text", text);
    return NULL;
}
