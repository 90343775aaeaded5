#include "formats/exports/firefox_counter.h"

#include "formats/exports/firefox_meta.h"

static void write_curve_display(struct json *json, const struct curve *curve)
{
    static const char *const colors[] = {
        [CURVE_COUNTER] = "green", [CURVE_READING] = "blue", [CURVE_HEAP] = "orange"};
    json_open(json, "display", '{');
    json_text(json, "graphType", "line-accumulated");
    json_text(json, "unit", curve->kind == CURVE_HEAP ? "bytes" : "");
    json_text(json, "color", colors[curve->kind]);
    json_text(json, "markerSchemaLocation", NULL);
    json_number(json, "sortWeight", curve->kind);
    json_text(json, "label", curve->name);
    json_open(json, "tooltipRows", '[');
    json_open(json, NULL, '{');
    json_text(json, "type", "value");
    json_text(json, "source", "accumulated");
    json_text(json, "label", "Above the lowest in view");
    json_open(json, "format", '{');
    json_text(json, "unit", curve->kind == CURVE_HEAP ? "bytes" : "number");
    json_close(json, '}');
    json_close(json, '}');
    json_close(json, ']');
    json_close(json, '}');
}

// The profiler wants changes, and ignores the first.
void firefox_write_counter(struct json_file *file, const struct curve *curve, const char *pid,
                           size_t main_thread)
{
    struct json *json = &file->json;
    json_file_break(file);
    json_open(json, NULL, '{');
    json_name(json, "name", curve->name);
    json_text(json, "description", curve->name);
    json_text(json, "category", "dogfish");
    json_text(json, "pid", pid);
    json_number(json, "mainThreadIndex", main_thread);
    write_curve_display(json, curve);
    json_open(json, "samples", '{');
    json_number(json, "length", arrlenu(curve->points) + 1);
    json_open(json, "time", '[');
    json_milliseconds(json, NULL, curve->points->time_ns);
    array_each (point, curve->points) {
        json_milliseconds(json, NULL, point->time_ns);
        json_file_drain(file);
    }
    json_close(json, ']');
    json_open(json, "count", '[');
    json_number(json, NULL, 0);
    array_each (point, curve->points) {
        json_real(json, NULL, point->value - (point > curve->points ? point[-1].value : 0));
        json_file_drain(file);
    }
    json_close(json, ']');
    json_close(json, '}');
    json_close(json, '}');
}
