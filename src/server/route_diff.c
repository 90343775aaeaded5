// The routes about a comparison as a whole, and over all its recordings.
#include "server/diff_request.h"
#include "server/routes.h"
#include "views/diff/series.h"

enum { USUAL_LINES = 50, MOST_LINES = 200, MOST_EXTRA_ROWS = 5000 };

static bool all_have_metric(const struct request *request, const char *name)
{
    AUTO_FREE char *copy = memory_copy_string(name);
    array_each (recording, request->compared) {
        struct error *error = metric_find(&(*recording)->profile, &(struct query){.metric = copy},
                                          &(struct metric){0});
        error_free(error);
        if (error)
            return false;
    }
    return true;
}

struct error *route_diff_overview(const struct request *request)
{
    struct json *json = request->json;
    bool has_zones = false, has_counts = true;
    array_each (recording, request->compared) {
        const struct profile *profile = &(*recording)->profile;
        has_zones |= profile->zones.spans.count || profile->zones.laps;
        has_counts &= profile->run.counts_calls || profile->run.interval_ns;
    }
    json_flag(json, "has_zones", has_zones);
    json_flag(json, "has_counts", has_counts);
    const struct profile *last = &arrlast(request->compared)->profile;
    json_open(json, "cache_bytes", '[');
    json_numbers(json,
                 (uint64_t[]){last->run.l1_data_bytes, last->run.l2_bytes, last->run.l3_bytes}, 3);
    json_close(json, ']');
    AUTO_ARRAY struct metric *metrics = metric_list(last);
    json_open(json, "metrics", '[');
    array_each (metric, metrics)
        if (all_have_metric(request, metric->name))
            json_text(json, NULL, metric->name);
    json_close(json, ']');
    return NULL;
}

static void write_marked_name(struct buffer *out, const char *name)
{
    buffer_append_string(out, "\t");
    for (; *name; name++)
        buffer_append(out, *name == '\t' ? " " : name, 1);
    buffer_append_string(out, "\t");
}

// Words and names in turn, so that the page can set the names apart and shorten them.
static void write_headline(const struct diff_request *request, struct json *json)
{
    AUTO_FREE char *headline = diff_headline(request, write_marked_name);
    json_open(json, "headline", '[');
    for (char *rest = headline; rest;)
        json_text(json, NULL, strsep(&rest, "\t"));
    json_close(json, ']');
}

static void write_subjects(const struct comparison *comparison, struct json *json)
{
    json_open(json, "titles", '{');
    for (enum gate_subject subject = GATE_ON_TOTAL; subject <= GATE_ON_CPU; subject++) {
        AUTO_FREE char *title = diff_subject_name(comparison, subject);
        json_text(json, gate_subject_name(subject), title);
    }
    json_close(json, '}');
}

struct error *route_diff(const struct request *request)
{
    CLEANUP(diff_question_deinit) struct diff_question question;
    TRY(diff_question_init(&question, request));
    const struct comparison *comparison = question.request.comparison;
    struct json *json = request->json;
    write_headline(&question.request, json);
    json_text(json, "metric", comparison->sides->analysis->metric.name);
    json_text(json, "unit", metric_unit_name(comparison->unit));
    json_text(json, "subject", gate_subject_name(question.request.subject));
    json_real(json, "confidence", 1 - comparison->risk);
    write_subjects(comparison, json);
    CLEANUP(notices_free) struct notice *notices = diff_notices(&question.request);
    render_notices_json(notices, json);
    TRY(diff_question_write(&question, diff_overall, "overall", json));
    return diff_question_write(&question, diff_recordings, "recordings", json);
}

struct error *route_diff_extras(const struct request *request)
{
    CLEANUP(diff_question_deinit) struct diff_question question;
    TRY(diff_question_init(&question, request));
    question.request.limit = MOST_EXTRA_ROWS;
    CLEANUP(table_deinit) struct table table = {0};
    diff_add_extras(&question.request, &table);
    array_each (section, table.sections)
        render_rows_json(section, section->key, request->json, NULL);
    json_open(request->json, "omitted", '{');
    array_each (section, table.sections)
        json_number(request->json, section->key, section->omitted);
    json_close(request->json, '}');
    return NULL;
}

struct error *route_diff_series(const struct request *request)
{
    uint64_t limit = USUAL_LINES;
    TRY(request_number(request, "limit", 1, MOST_LINES, &limit));
    CLEANUP(diff_question_deinit) struct diff_question question;
    TRY(diff_question_init(&question, request));
    diff_question_narrow(&question, request);
    question.request.limit = limit;
    struct json *json = request->json;
    CLEANUP(table_deinit) struct table table = {0};
    AUTO_ARRAY struct diff_line *lines = diff_list_lines(&question.request, &table);
    json_number(json, "omitted", table.omitted);
    json_open(json, "functions", '[');
    array_each (line, lines)
        if (line->function)
            diff_write_function(request,
                                (uint32_t)(line->function - question.narrowed.match.functions));
    json_close(json, ']');
    TRY(diff_question_write(&question, question.sizes ? diff_growth : diff_trend, "rows", json));
    return diff_question_write(&question, diff_points, "points", json);
}
