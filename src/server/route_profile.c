// The routes about a recording as a whole.
#include "base/parse.h"
#include "base/suggest.h"
#include "model/members.h"
#include "query/module_weights.h"
#include "server/routes.h"
#include "views/headline.h"
#include "views/info.h"

static void write_metrics(const struct profile *profile, struct json *json)
{
    AUTO_ARRAY struct metric *metrics = metric_list(profile);
    json_open(json, "metrics", '[');
    array_each (metric, metrics) {
        json_open(json, NULL, '{');
        json_text(json, "name", metric->name);
        json_text(json, "title", metric->title);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_trace_facts(const struct profile_index *index, struct json *json)
{
    json_number(json, "end_ns",
                MAXIMUM(events_end_ns(index->profile), index->profile->last_heap_event_ns));
    json_open(json, "markers", '[');
    for (function_id id = 0; id < index->by_function.count; id++)
        if (index_is_marker(index, id))
            json_number(json, NULL, id);
    json_close(json, ']');
    const struct series *runs = profile_find_series(index->profile, SERIES_RUNS);
    AUTO_FREE bool *is_used = ALLOCATE(bool, PARSE_MAX_CPU + 1);
    for (size_t row = 0; row < series_count(runs); row++)
        is_used[members_local_cpu(index->profile, runs->cpu[row])] = true;
    array_each (reading, index->profile->readings.rows)
        if (reading->cpu != READING_NO_CPU)
            is_used[members_local_cpu(index->profile, reading->cpu)] = true;
    json_open(json, "cpus", '[');
    for (size_t cpu = 0; cpu <= PARSE_MAX_CPU; cpu++)
        if (is_used[cpu])
            json_number(json, NULL, cpu);
    json_close(json, ']');
}

static void write_heaps(const struct profile *profile, struct json *json)
{
    json_open(json, "heaps", '[');
    array_each (heap, profile->heaps) {
        json_open(json, NULL, '{');
        json_text(json, "name", heap->name);
        json_number(json, "blocks", heap_block_count(heap));
        json_number(json, "sample_bytes", heap->sample_bytes);
        json_number(json, "peak_bytes", heap->peak_bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_zones(const struct zones *zones, struct json *json)
{
    json_open(json, "zones", '{');
    json_number(json, "count", zones->spans.count);
    json_number(json, "frames", arrlenu(zones->laps));
    json_number(json, "values", arrlenu(zones->values));
    json_open(json, "names", '[');
    array_each (name, zones->names)
        json_text(json, NULL, name->kind == MARK_ZONE ? name->name : NULL);
    json_close(json, ']');
    json_close(json, '}');
}

static void write_cluster(const struct cluster *cluster, struct json *json)
{
    AUTO_FREE char *clocks = cluster_describe_clocks(cluster);
    json_open(json, "cluster", '{');
    json_text(json, "clocks", clocks);
    json_open(json, "hosts", '[');
    array_each (host, cluster->hosts)
        json_text(json, NULL, host->name);
    json_close(json, ']');
    json_open(json, "ranks", '[');
    array_each (rank, cluster->ranks) {
        json_open(json, NULL, '[');
        json_numbers(json, (uint64_t[]){rank->number, rank->host}, 2);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_close(json, '}');
}

// By module, for free(). The list is the legend too, so it needs those that only call others.
// They are judged by their area in a flame graph, which the costs of functions give without a pass.
static bool *find_visible_libraries(const struct request *request)
{
    enum { LEAST_PARTS = 100 };
    const struct profile_index *index = request->index;
    const struct cost *costs = document_costs(request->document);
    AUTO_FREE double *areas = ALLOCATE(double, index->by_module.count);
    for (function_id id = 0; id < index->by_function.count; id++)
        areas[index->profile->names.functions[id].module] += (double)costs[id].total;
    bool *is_visible = ALLOCATE(bool, index->by_module.count);
    for (module_id id = 0; id < index->by_module.count; id++)
        is_visible[id] = areas[id] * LEAST_PARTS > (double)request->analysis->total;
    return is_visible;
}

// Heaviest first. Both are by module. Of those without weight, it lists the visible, or else all.
static void write_libraries(const struct profile *profile, const uint64_t *weights,
                            const bool *is_visible, struct json *json)
{
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (module_id id = 0; id < arrlenu(profile->modules); id++)
        if (weights[id] || (id && (!is_visible || is_visible[id])))
            arrput(ranking, ((struct ranked){id, weights[id]}));
    table_rank(&(struct table){0}, ranking, 0);
    json_open(json, "libraries", '[');
    array_each (ranked, ranking) {
        const struct module *module = &profile->modules[ranked->key];
        json_open(json, NULL, '{');
        json_text(json, "name", module_name(module));
        json_flag(json, "kernel", module->kind == MODULE_KERNEL);
        json_number(json, "self", ranked->first);
        json_close(json, '}');
    }
    json_close(json, ']');
}

struct error *route_overview(const struct request *request)
{
    const struct profile *profile = request->index->profile;
    struct json *json = request->json;
    AUTO_FREE char *headline = headline_make(request->index);
    json_text(json, "headline", headline);
    AUTO_FREE char *engine = headline_engine(profile);
    json_text(json, "engine_line", engine);
    json_open(json, "info", '{');
    info_write_json(&request->document->recording, NULL, json);
    json_close(json, '}');
    write_metrics(profile, json);
    write_trace_facts(request->index, json);
    write_heaps(profile, json);
    write_zones(&profile->zones, json);
    write_cluster(&profile->cluster, json);
    AUTO_FREE uint64_t *samples = module_weights_make(request->index);
    write_libraries(profile, samples, NULL, json);
    json_open(json, "pauses", '[');
    array_each (pause, profile->pauses) {
        json_open(json, NULL, '{');
        json_number(json, "start_ns", pause->start_ns);
        json_number(json, "end_ns", pause->end_ns);
        json_close(json, '}');
    }
    json_close(json, ']');
    return NULL;
}

static void write_matches(const struct request *request, const bool *matches)
{
    const struct analysis *analysis = request->analysis;
    const struct cost *costs = document_costs(request->document);
    size_t count = 0;
    for (function_id id = 0; id < request->index->by_function.count; id++)
        count += matches[id] && costs[id].total;
    uint64_t total = 0;
    for (call_id call = 1; count && call < analysis->calls->count;) {
        bool is_match = matches[analysis_function(analysis, call)];
        total += is_match ? analysis_total(analysis, call) : 0;
        call = is_match ? analysis->calls->end[call] : call + 1;
    }
    json_open(request->json, "matches", '{');
    json_number(request->json, "functions", count);
    json_number(request->json, "total", total);
    json_close(request->json, '}');
}

struct error *route_totals(const struct request *request)
{
    const struct analysis *analysis = request->analysis;
    request_write_scale(request);
    json_number(request->json, "samples",
                analysis->total / MAXIMUM(analysis->metric.per_event, 1U));
    json_number(request->json, "whole", analysis_whole(analysis));
    json_text(request->json, "noun", analysis->metric.noun);
    CLEANUP(notices_free) struct notice *notices = notices_make(analysis);
    notices_add_symbols(analysis, NULL, &notices);
    if (analysis->index->profile->run.counts_calls)
        notices_add_call_cells(analysis, false, &notices);
    bool wants_all = !request_word(request, "stacks") || request_flag(request, "stacks");
    AUTO_ARRAY struct notice *wanted = NULL;
    array_each (notice, notices)
        if (wants_all || !notice_is_of_stacks(notice))
            arrput(wanted, *notice);
    render_notices_json(wanted, request->json);
    AUTO_FREE uint64_t *weights = analysis_self_costs(analysis, &request->index->by_module);
    AUTO_FREE bool *is_visible = find_visible_libraries(request);
    write_libraries(request->index->profile, weights, is_visible, request->json);
    AUTO_FREE bool *matches = request_matches(request);
    if (matches)
        write_matches(request, matches);
    return NULL;
}

enum { USUAL_REPORT_ROWS = 100, MOST_REPORT_ROWS = 100000, MOST_NESTING_ROWS = 300 };

struct error *route_report(const struct request *request)
{
    const char *name = request_word(request, "view");
    size_t choice = 0;
    uint64_t limit = USUAL_REPORT_ROWS;
    uint64_t depth = 0;
    if (name)
        TRY(suggest_choose("view", name, views, view_count, sizeof *views, &choice));
    TRY(request_number(request, "depth", 1, UINT32_MAX, &depth));
    // Where each row has a tree of its own, the limit holds for each of them.
    bool nests = depth > 1 || views[choice].nests;
    TRY(request_number(request, "limit", 1, nests ? MOST_NESTING_ROWS : MOST_REPORT_ROWS, &limit));
    CLEANUP(table_deinit) struct table table = {0};
    TRY(view_build(
        &views[choice],
        &(struct view_request){request->analysis, limit, depth, request_word(request, "function")},
        &table));
    CLEANUP(notices_free) struct notice *notices = notices_make(request->analysis);
    render_report_json(&(struct report){&views[choice], request->analysis, &table, notices},
                       request->json, NULL);
    return NULL;
}
