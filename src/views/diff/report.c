#include "views/diff/report.h"

#include "base/symbol_text.h"
#include "base/text.h"
#include "views/diff/cells.h"

enum { WIDEST_NAME = 80 };

// Each of these sections cannot fail where the summary asks for it.
static void add_section(const struct diff_request *request, struct table *table, const char *key,
                        bool comes_first, diff_builder *build)
{
    error_free(build(request, table_add_section(table, key, comes_first)));
}

struct error *diff_summary(const struct diff_request *request, struct table *table)
{
    if (request->sizes) {
        add_section(request, table, request->is_for_people ? "per-element" : "points", false,
                    request->is_for_people ? diff_per_element : diff_points);
        return diff_growth(request, table);
    }
    bool is_trend = arrlenu(request->comparison->sides) > 2;
    if (!is_trend || !request->is_for_people)
        add_section(request, table, "overall", true, diff_overall);
    if (is_trend)
        add_section(request, table, "recordings", true, diff_recordings);
    if (is_trend && !request->is_for_people)
        add_section(request, table, "points", false, diff_points);
    diff_add_extras(request, table);
    return is_trend ? diff_trend(request, table) : diff_functions(request, table);
}

const struct diff_view diff_views[] = {
#define DIFF_VIEW(...) {__VA_ARGS__},
#include "views/diff/view_list.h"
#undef DIFF_VIEW
};

const size_t diff_view_count = COUNT_OF(diff_views);

const struct table **diff_list_tables(const struct table *table)
{
    const struct table **tables = NULL;
    array_each (section, table->sections)
        if (section->comes_first)
            arrput(tables, section); // NOLINT(bugprone-sizeof-expression)
    if (table_row_count(table) || table->omitted)
        arrput(tables, table); // NOLINT(bugprone-sizeof-expression)
    array_each (section, table->sections)
        if (!section->comes_first)
            arrput(tables, section); // NOLINT(bugprone-sizeof-expression)
    return tables;
}

char *diff_report_headline(const struct diff_report *report, name_writer *write_name)
{
    return report->view->is_scaling ? memory_copy_string(report->table->sections->caption)
                                    : diff_headline(report->request, write_name);
}

const char *diff_report_caption(const struct diff_report *report, const struct table *table)
{
    return report->view->is_scaling && table == report->table->sections ? NULL : table->caption;
}

char *diff_describe_cut(const struct table *table)
{
    if (table->omitted && !table_row_count(table))
        return memory_copy_string("None changed notably; `--limit 0` shows all.");
    return table->omitted ? render_describe_cut(table) : NULL;
}

static void write_short_name(struct buffer *out, const char *name)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, name);
    symbol_append_short(out, buffer_text(&printable), WIDEST_NAME);
}

static void write_coloured(const char *text, enum colour colour, size_t indent,
                           struct terminal terminal, FILE *out)
{
    fprintf(out, "%s%*s", render_colour(terminal, colour), (int)indent, "");
    render_paragraph(text, indent, indent, terminal, out);
    fputs(render_colour(terminal, COLOUR_PLAIN), out);
}

static void write_text(const struct diff_report *report, struct terminal terminal, FILE *out)
{
    const struct diff_request *request = report->request;
    AUTO_FREE char *headline = diff_report_headline(report, write_short_name);
    render_paragraph(headline, 0, 0, terminal, out);
    AUTO_FREE char *verdict = diff_verdict(request);
    if (verdict) {
        bool is_good =
            request->gate ? request->gate->outcome == GATE_PASSED : request->stop->is_decided;
        fputs("\n", out);
        write_coloured(verdict,
                       !is_good        ? COLOUR_WARNING
                       : request->gate ? COLOUR_GOOD
                                       : COLOUR_PLAIN,
                       0, terminal, out);
    }
    AUTO_ARRAY const struct table **tables = diff_list_tables(report->table);
    array_each (table, tables) {
        if (diff_report_caption(report, *table)) {
            fputs("\n", out);
            render_paragraph((*table)->caption, 0, 0, terminal, out);
        }
        fputs("\n", out);
        if (table_row_count(*table))
            render_table_text(*table, terminal, out);
        AUTO_FREE char *cut = diff_describe_cut(*table);
        if (cut)
            write_coloured(cut, COLOUR_DIM, 2, terminal, out);
    }
    fputs(report->notices ? "\n" : "", out);
    render_notices_text(report->notices, terminal, out);
}

static void write_json_facts(const struct diff_report *report, struct json *json)
{
    const struct diff_request *request = report->request;
    const struct comparison *comparison = request->comparison;
    AUTO_FREE char *headline = diff_report_headline(report, buffer_append_string);
    json_text(json, "headline", headline);
    // Samples are compared as the time that they stand for.
    const char *metric = comparison->sides->analysis->metric.name;
    bool is_converted = comparison->unit == METRIC_NS && strcmp(metric, "samples") == 0;
    json_text(json, "metric", is_converted ? "cpu-ns" : metric);
    json_text(json, "unit", metric_unit_name(comparison->unit));
    json_text(json, "subject", gate_subject_name(request->subject));
    json_real(json, "confidence", 1 - comparison->risk);
    json_flag(json, "paired", comparison->is_paired);
    json_flag(json, "shifts_alike", comparison->shifts_alike);
    json_text(json, "culprit", comparison->culprit ? comparison->culprit->function->name : NULL);
    json_text(json, "carrier", comparison->carrier ? comparison->carrier->function->name : NULL);
    json_open(json, "files", '[');
    for (size_t side = 0; side < arrlenu(comparison->sides); side++) {
        json_open(json, NULL, '{');
        json_text(json, "name", request->labels[side]);
        json_number(json, "runs", comparison->sides[side].run_count);
        json_close(json, '}');
    }
    json_close(json, ']');
    if (request->stop) {
        json_open(json, "stop", '{');
        json_flag(json, "decided", request->stop->is_decided);
        json_text(json, "message", request->stop->message);
        json_close(json, '}');
    }
    if (!request->gate)
        return;
    AUTO_FREE char *verdict = diff_verdict(request);
    json_open(json, "gate", '{');
    json_text(json, "outcome", gate_outcome_name(request->gate->outcome));
    json_text(json, "reason", gate_reason_name(request->gate));
    json_text(json, "subject", gate_subject_name(request->gate->subject));
    json_real(json, "limit_percent", 100 * request->gate->limit);
    json_text(json, "message", verdict);
    json_close(json, '}');
}

static void write_json(const struct diff_report *report, UNUSED struct terminal terminal, FILE *out)
{
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    json_text(&json, "view", report->view->name);
    write_json_facts(report, &json);
    render_notices_json(report->notices, &json);
    json_flag(&json, "cut", report->table->omitted > 0);
    json_number(&json, "omitted", report->table->omitted);
    render_rows_json(report->table, "rows", &json, out);
    array_each (section, report->table->sections)
        render_rows_json(section, section->key, &json, out);
    buffer_append_string(&text, "}\n");
    render_flush(&text, out);
}

static void write_csv(const struct diff_report *report, struct terminal terminal, FILE *out)
{
    render_csv(&(struct report){.table = report->table}, terminal, out);
}

const struct diff_format diff_formats[] = {
    {"text", write_text, .is_for_people = true, .shows_notices = true},
    {"json", write_json, .shows_notices = true},
    {"csv", write_csv},
    {"markdown", diff_write_markdown, .is_for_people = true, .shows_notices = true},
};

const size_t diff_format_count = COUNT_OF(diff_formats);
