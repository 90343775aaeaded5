#include "server/row_json.h"

#include "views/ratio_columns.h"

struct table row_texts(const struct request *request)
{
    return (struct table){.ns_per_unit = request->analysis->metric.ns_per_unit};
}

void row_write_calls(const struct call_cells *cells, struct json *json)
{
    json_open(json, "calls", '{');
    json_text(json, "count", cells->calls.text);
    json_text(json, "self", cells->self_ps.text);
    json_text(json, "total", cells->total_ps.text);
    json_text(json, "reason", cells->reason);
    json_close(json, '}');
}

void row_write_ratio_columns(const struct ratios *ratios, struct json *json)
{
    json_open(json, "ratios", '[');
    array_each (column, ratios->columns) {
        if (column->is_minor)
            continue;
        AUTO_FREE char *marks = ratio_explain_marks(true, true);
        AUTO_FREE char *help =
            column->kind == RATIO_EVENT ? NULL : memory_format("%s. %s", column->help, marks);
        json_open(json, NULL, '{');
        json_text(json, "key", column->key);
        json_text(json, "title", column->title);
        json_text(json, "help", help ? help : column->help);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void row_write_ratios(const struct ratios *ratios, function_id function, struct json *json)
{
    AUTO_FREE struct ratio *cells = ALLOCATE(struct ratio, arrlenu(ratios->columns));
    ratios_of_function(ratios, function, cells);
    json_open(json, "ratios", '[');
    for (size_t i = 0; i < arrlenu(ratios->columns); i++)
        if (!ratios->columns[i].is_minor)
            json_text(json, NULL, ratio_format(&ratios->columns[i], cells[i]).text);
    json_close(json, ']');
}
