// The routes that chart a malloc trace, and list its call sites.
#include "query/heap_basis.h"
#include "query/heap_chart.h"
#include "server/routes.h"
#include "server/stack_json.h"
#include "views/table.h"

enum {
    USUAL_COLUMNS = 1000,
    MOST_COLUMNS = 8192,
    USUAL_LEVELS = 100,
    MOST_LEVELS = 256,
    USUAL_SITES = 10,
    MOST_SITES = 32,
    MOST_LISTED_SITES = 4096,
};

struct error *route_sites(const struct request *request)
{
    uint64_t limit = USUAL_SITES;
    TRY(request_number(request, "limit", 1, MOST_LISTED_SITES, &limit));
    CLEANUP(heap_sites_deinit) struct heap_sites sites;
    TRY(heap_sites_init(&sites, request->analysis));
    AUTO_FREE uint64_t *weights = heap_sites_weigh(&sites, request->analysis);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t site = 1; site < heap_sites_count(&sites); site++)
        if (weights[site])
            arrput(ranking, ((struct ranked){site, weights[site]}));
    struct table table = {0};
    table_rank(&table, ranking, limit);
    request_write_scale(request);
    const struct analysis *analysis = request->analysis;
    struct heap_basis basis =
        heap_basis_of(request->index->profile, analysis->calls, analysis->query, &analysis->metric);
    json_number(request->json, "samples", basis.samples);
    json_number(request->json, "margin_percent", basis.margin_percent);
    json_number(request->json, "omitted", table.omitted);
    json_open(request->json, "rows", '[');
    array_each (ranked, ranking) {
        json_open(request->json, NULL, '{');
        call_site_write_json(request->index, sites.found.rows[ranked->key - 1], request->json);
        json_number(request->json, "self", ranked->first);
        json_close(request->json, '}');
    }
    json_close(request->json, ']');
    return NULL;
}

static void write_sites(const struct request *request, const struct heap_sites *sites,
                        const uint32_t *ranked)
{
    json_flag(request->json, "estimated", sites->heap->sample_bytes);
    json_open(request->json, "sites", '[');
    array_each (site, ranked) {
        json_open(request->json, NULL, '{');
        call_site_write_json(request->index, sites->found.rows[*site - 1], request->json);
        json_close(request->json, '}');
    }
    json_close(request->json, ']');
}

static struct error *read_window(const struct request *request, struct heap_chart_request *window)
{
    const struct profile *profile = request->index->profile;
    uint64_t start_ns = 0, bins = USUAL_COLUMNS, sites = USUAL_SITES;
    uint64_t end_ns = MAXIMUM(profile->run.elapsed_ns, profile->last_heap_event_ns + 1);
    end_ns = MINIMUM(end_ns, FILTER_NEVER_NS);
    TRY(request_number(request, "end", 1, FILTER_NEVER_NS, &end_ns));
    TRY(request_number(request, "start", 0, end_ns - 1, &start_ns));
    TRY(request_number(request, "bins", 1, MOST_COLUMNS, &bins));
    TRY(request_number(request, "sites", 0, MOST_SITES, &sites));
    uint64_t bin_ns = (end_ns - start_ns - 1) / bins + 1;
    *window =
        (struct heap_chart_request){start_ns, bin_ns, (end_ns - start_ns - 1) / bin_ns + 1, sites};
    return NULL;
}

struct error *route_memory(const struct request *request)
{
    struct heap_chart_request window;
    TRY(read_window(request, &window));
    CLEANUP(heap_sites_deinit) struct heap_sites sites;
    TRY(heap_sites_init(&sites, request->analysis));
    struct chart_cache *cache = &request->document->heap_charts[window.most_sites > 0];
    AUTO_FREE char *key = request_key(request, " metric from to ");
    if (!cache->key || strcmp(cache->key, key) != 0) {
        heap_chart_deinit(&cache->chart);
        cache->chart = heap_chart_make(&sites, &window);
        memory_replace_string(&cache->key, memory_copy_string(key));
    }
    const struct heap_chart chart = cache->chart;
    struct json *json = request->json;
    size_t layers = arrlenu(chart.sites) + 1;
    json_number(json, "start_ns", window.start_ns);
    json_number(json, "bin_ns", window.bin_ns);
    json_number(json, "top", chart.top);
    write_sites(request, &sites, chart.sites);
    json_number_list(json, "moments_ns", chart.moments_ns, window.bins);
    json_open(json, "bytes", '[');
    for (size_t bin = 0; bin < window.bins; bin++)
        json_number_list(json, NULL, chart.bytes + bin * layers, layers);
    json_close(json, ']');
    return NULL;
}

static void write_depths(const struct depth_chart *chart, struct json *json)
{
    json_number(json, "deepest", chart->deepest);
    json_number(json, "level_depths", chart->level_depths);
    json_number_list(json, "counts", chart->counts, arrlenu(chart->counts));
    json_open(json, "columns", '[');
    array_each (column, chart->columns)
        json_number_list(json, NULL, (uint64_t[]){column->time_ns, column->bytes}, 2);
    json_close(json, ']');
    json_open(json, "cells", '[');
    array_each (cell, chart->cells)
        json_number_list(json, NULL,
                         (uint64_t[]){cell->column, cell->depth, cell->count, cell->layer}, 4);
    json_close(json, ']');
}

struct error *route_order(const struct request *request)
{
    TRY(document_order_heap(request->document));
    const struct heap_order *order = &request->document->heap_order;
    uint64_t first = 0, columns = USUAL_COLUMNS, levels = USUAL_LEVELS, sites = USUAL_SITES;
    TRY(request_number(request, "first", 0, HEAP_ORDER_MOST, &first));
    TRY(request_number(request, "columns", 0, MOST_COLUMNS, &columns));
    TRY(request_number(request, "levels", 1, MOST_LEVELS, &levels));
    TRY(request_number(request, "sites", 0, MOST_SITES, &sites));
    uint64_t step = order->count > first && columns ? (order->count - first - 1) / columns + 1 : 1;
    TRY(request_number(request, "step", 1, HEAP_ORDER_MOST, &step));
    CLEANUP(depth_chart_deinit)
    struct depth_chart chart =
        heap_order_chart(order, &(struct depth_request){first, step, columns, levels, sites});
    json_number(request->json, "count", order->count);
    json_number(request->json, "first", first);
    json_number(request->json, "step", step);
    write_sites(request, order->sites, chart.sites);
    write_depths(&chart, request->json);
    return NULL;
}
