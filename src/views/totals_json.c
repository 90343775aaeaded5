#include <math.h>

#include "base/array.h"
#include "query/verdict.h"
#include "views/totals.h"

static void write_optional(struct json *json, const char *key, bool is_known, uint64_t value)
{
    if (is_known)
        json_number(json, key, value);
    else
        json_text(json, key, NULL);
}

static void write_row(const struct totals *totals, const struct total *row, struct json *json)
{
    const struct count *count = &row->count;
    json_open(json, NULL, '{');
    json_text(json, "name", row->synonym ? row->synonym : row->name);
    if (row->scale != 1 && !count->is_unknown)
        json_real(json, "value", (double)count->value * row->scale);
    else
        write_optional(json, "value", !count->is_unknown, count->value);
    json_text(json, "unit", row->unit);
    json_text(json, "reason", row->reason);
    json_flag(json, "scaled", count_is_scaled(*count));
    json_real(json, "counted_share",
              count->is_unknown         ? NAN
              : count_is_scaled(*count) ? (double)count->counted_ns / (double)count->wanted_ns
                                        : 1);
    write_optional(json, "group", row->group, row->group);
    json_flag(json, "user_only", row->is_user_only);
    json_flag(json, "machine_wide", row->is_machine_wide);
    json_flag(json, "from_rusage", row->is_accounted);
    json_flag(json, "simulated", totals->is_simulated && !count->is_unknown);
    json_close(json, '}');
}

void totals_write_json(const struct totals *totals, const struct notice *notices, FILE *out)
{
    CLEANUP(verdict_deinit) struct verdict verdict = verdict_make(totals);
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    json_real(&json, "ipc", verdict.ipc);
    json_text(&json, "verdict", verdict_name(verdict.kind));
    json_text(&json, "evidence", verdict.evidence);
    json_text(&json, "advice", verdict.advice);
    json_flag(&json, "simulated", totals->is_simulated);
    json_text(&json, "command", totals->run.command);
    json_text(&json, "cpu_model", totals->run.cpu_model);
    write_optional(&json, "elapsed_ns", totals->wall_ns, totals->wall_ns);
    write_optional(&json, "cpu_ns", totals->has_cpu_time, totals->cpu_ns);
    write_optional(&json, "kernel_ns", totals_can_divide_time(totals), totals->kernel_ns);
    json_flag(&json, "kernel_rough",
              totals_can_divide_time(totals) && totals_is_division_rough(totals));
    json_open(&json, "rows", '[');
    array_each (row, totals->rows)
        write_row(totals, row, &json);
    json_close(&json, ']');
    render_notices_json(notices, &json);
    json_close(&json, '}');
    fprintf(out, "%s\n", buffer_text(&text));
}
