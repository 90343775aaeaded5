#include "server/snapshot/snapshot.h"

#include "base/file.h"
#include "base/markup.h"
#include "base/quantity.h"
#include "base/version.h"
#include "server/assets.h"
#include "server/snapshot/answers.h"
#include "views/render.h"

// The first metric gets this much, and all others together as much again.
enum { MOST_CALLS = 300000, MOST_CODE_FUNCTIONS = 200, MOST_CODE_BYTES = 1000000 };
enum { MOST_METRICS = 16, PLAIN_ROWS = 30, PLAIN_WIDTH = 110 };

// Whether it weighs the same samples as `time`, which may be NULL.
static bool repeats(const struct metric *metric, const struct metric *time)
{
    return time && metric->series == time->series && metric->blocks == time->blocks;
}

// The page opens with the first. People think in time, where scripts default to samples.
static const char **list_metrics(const struct analysis *analysis)
{
    AUTO_ARRAY struct metric *metrics = metric_list(analysis->index->profile);
    const struct metric *time = NULL;
    array_each (metric, metrics)
        time = strcmp(metric->name, "cpu-ns") == 0 ? metric : time;
    bool is_replaced = !analysis->query->metric && repeats(&analysis->metric, time);
    const char **names = NULL;
    arrput(names, is_replaced ? time->name : analysis->metric.name);
    array_each (metric, metrics)
        if (strcmp(metric->name, names[0]) != 0 && (metric == time || !repeats(metric, time)) &&
            arrlenu(names) < MOST_METRICS)
            arrput(names, metric->name);
    return names;
}

static void add_reports(struct snapshot *snapshot, const struct request *request,
                        const function_id *with_fields, struct part *part)
{
    struct parameter metric = {"metric", request->analysis->metric.name};
    struct question advice = {"report", FOLLOWS_STACKS, {metric, {"view", "advice"}}};
    struct question layout = {"report", FOLLOWS_STACKS, {metric, {"view", "layout"}}};
    snapshot_ask(snapshot, part, &(struct question){"totals", FOLLOWS_STACKS, {metric}});
    snapshot_ask(snapshot, part, &advice);
    if (request->analysis->heap) {
        snapshot_ask(snapshot, part,
                     &(struct question){"sites", FOLLOWS_STACKS, {metric, {"limit", "512"}}});
        return;
    }
    snapshot_ask(snapshot, part, &layout);
    array_each (function, with_fields) {
        layout.own[2] = (struct parameter){"function", request->index->function_names[*function]};
        snapshot_ask(snapshot, part, &layout);
    }
}

// It has the room of one in `sharers`.
static struct error *add_metric(struct snapshot *snapshot, const char *metric, size_t sharers)
{
    struct request request;
    CLEANUP(part_deinit) struct part part = {0};
    TRY(snapshot_analyse(snapshot, metric, &request));
    TRY(snapshot_add_calls(request, MOST_CALLS / sharers, &part));
    struct code_limits limits = {MOST_CODE_FUNCTIONS / MINIMUM(sharers, (size_t)4),
                                 MOST_CODE_BYTES / sharers};
    AUTO_ARRAY function_id *with_fields = snapshot_add_code(snapshot, request, limits);
    add_reports(snapshot, &request, with_fields, &part);
    AUTO_FREE char *name = memory_format("metric %s", metric);
    part_pack(&part, name, &snapshot->parts);
    return NULL;
}

// Takes out of the array those after the first that the query does not suit.
static struct error *add_metrics(struct snapshot *snapshot, const char ***metrics)
{
    TRY(add_metric(snapshot, (*metrics)[0], 1));
    size_t others = arrlenu(*metrics) - 1;
    for (size_t i = others; i > 0; i--) {
        struct error *error = add_metric(snapshot, (*metrics)[i], others);
        if (error)
            arrdel(*metrics, i);
        error_free(error);
    }
    return NULL;
}

// What the page must know before it has unpacked anything.
static void write_manifest(const struct snapshot *snapshot, const struct analysis *analysis,
                           const char **metrics, struct buffer *page)
{
    struct json json = {page};
    buffer_append_string(page, "<script type=\"application/json\" id=\"snapshot\">");
    json_open(&json, NULL, '{');
    json_text(&json, "version", dogfish_version);
    json_text(&json, "file", file_base_name(snapshot->server_options.path));
    json_flag(&json, "names_metric", analysis->query->metric || analysis->query->kinds);
    json_flag(&json, "has_source", snapshot->sources.count);
    json_number(&json, "code_count", snapshot->code_count);
    json_open(&json, "metrics", '[');
    array_each (metric, metrics)
        json_text(&json, NULL, *metric);
    json_close(&json, ']');
    json_open(&json, "query", '[');
    array_each (option, snapshot->query) {
        json_open(&json, NULL, '[');
        json_text(&json, NULL, option->name);
        json_text(&json, NULL, option->value);
        json_close(&json, ']');
    }
    json_close(&json, ']');
    json_close(&json, '}');
    buffer_append_string(page, "</script>\n");
}

// For previews and mail readers, which run no script.
static struct error *write_plain_summary(const struct analysis *analysis, struct buffer *page)
{
    CLEANUP(table_deinit) struct table table = {0};
    struct view_request request = {analysis, PLAIN_ROWS, .is_for_people = true,
                                   .width = PLAIN_WIDTH};
    TRY(view_build(&views[0], &request, &table));
    CLEANUP(notices_free) struct notice *notices = notices_make(analysis);
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = memory_require(open_memstream(&text, &size));
    render_text(&(struct report){&views[0], analysis, &table, notices},
                (struct terminal){PLAIN_WIDTH}, out);
    fclose(out);
    buffer_append_string(page, "<div id=\"plain\"><p>With scripts on, this file also shows trees, "
                               "a flame graph and code.</p><pre>");
    markup_append_lines(page, (struct bytes){(uint8_t *)text, size});
    buffer_append_string(page, "</pre></div>\n");
    return NULL;
}

static void write_asset(const char *before, const char *name, const char *after,
                        struct buffer *page)
{
    struct bytes asset = assets_bytes(name);
    buffer_append_string(page, before);
    buffer_append(page, asset.data, asset.size);
    buffer_append_string(page, after);
}

static void write_head(const struct snapshot *snapshot, struct buffer *page)
{
    buffer_append_string(page, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n");
    write_asset("<meta http-equiv=\"Content-Security-Policy\" content=\"", "policy.txt", "\">\n",
                page);
    buffer_append_string(page, "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
    markup_append_text(page, file_base_name(snapshot->server_options.path));
    buffer_append_string(
        page, " · dogfish</title>\n<link rel=\"icon\" href=\"data:image/svg+xml;base64,");
    markup_append_base64(page, assets_bytes("icon.svg"));
    write_asset("\">\n<style>", "main.css", "</style>\n<body>\n", page);
}

static void tell_of_code(const struct snapshot *snapshot, struct buffer *message)
{
    if (message && snapshot->sources.count)
        buffer_format(message,
                      "The page includes source code from %s. To leave it out, add --no-source.",
                      quantity_of(snapshot->sources.count, "file").text);
}

struct error *snapshot_write(const struct analysis *analysis, const struct export_options *options,
                             FILE *out)
{
    CLEANUP(snapshot_deinit) struct snapshot snapshot;
    snapshot_init(&snapshot, analysis, options);
    AUTO_ARRAY const char **metrics = list_metrics(analysis);
    TRY(add_metrics(&snapshot, &metrics));
    CLEANUP(part_deinit) struct part pages = {0};
    snapshot_add_pages(&snapshot, &pages);

    AUTO_BUFFER struct buffer page = {0};
    write_head(&snapshot, &page);
    TRY(write_plain_summary(analysis, &page));
    write_manifest(&snapshot, analysis, metrics, &page);
    part_pack(&pages, "pages", &page);
    part_pack(&snapshot.instructions, "instructions", &page);
    buffer_append(&page, snapshot.parts.data, snapshot.parts.size);
    write_asset("<script type=\"module\">", "main.js", "</script>\n</html>\n", &page);
    render_flush(&page, out);
    tell_of_code(&snapshot, options->message);
    return NULL;
}
