// The routes of the ranks over time: their split as a whole, and a lane for each.
#include "server/routes.h"
#include "views/table.h"

enum { USUAL_LANES = 32, LEAST_STRETCH_CELLS = 3 };

// The cache outlasts the query, whose cover of zones it would borrow.
static struct error *refuse_zones(const struct request *request)
{
    return request->query->cover ? error_usage("the ranks over time follow no zone") : NULL;
}

struct error *route_rank_split(const struct request *request)
{
    struct rank_cache *cache = &request->document->ranks;
    struct window window;
    TRY(request_window(request, &window));
    TRY(refuse_zones(request));
    AUTO_FREE char *key = request_key(request, " start end pixels ");
    TRY(rank_cache_chart(cache, request->index, request->query, key));
    const struct effort_chart *chart = &cache->chart;
    uint64_t steps = (window.cell_ns + chart->step_ns - 1) / chart->step_ns;
    uint64_t bar_ns = steps * chart->step_ns;
    uint64_t first = window.from_ns / bar_ns;
    struct json *json = request->json;
    json_number(json, "start_ns", first * bar_ns);
    json_number(json, "bar_ns", bar_ns);
    json_open(json, "total", '[');
    json_numbers(json, chart->before[chart->step_count].ns, EFFORT_COUNT);
    json_close(json, ']');
    json_open(json, "bars", '[');
    for (uint64_t bar = first; bar * bar_ns < window.to_ns && bar * steps < chart->step_count;
         bar++) {
        struct effort_times times = effort_chart_sum(chart, bar * steps, (bar + 1) * steps);
        json_open(json, NULL, '[');
        json_numbers(json, times.ns, EFFORT_COUNT);
        json_close(json, ']');
    }
    json_close(json, ']');
    return NULL;
}

// Cells in a row that look alike.
struct cell_run {
    uint64_t first;
    uint64_t count;
    uint64_t mpi_call;
    uint64_t percents[EFFORT_COUNT];
};

// Several threads share the height that one would fill. What has any time is never 0.
static struct cell_run describe_cell(const struct lane_cell *cell, size_t index, uint64_t cell_ns)
{
    struct cell_run run = {index, 1, cell->mpi_call};
    uint64_t total_ns = 0;
    for (size_t effort = 0; effort < EFFORT_COUNT; effort++)
        total_ns += cell->times.ns[effort];
    double whole_ns = (double)MAXIMUM(total_ns, cell_ns);
    for (size_t effort = 0; effort < EFFORT_COUNT; effort++)
        if (cell->times.ns[effort])
            run.percents[effort] = MAXIMUM(
                ((uint64_t)(200.0 * (double)cell->times.ns[effort] / whole_ns) + 1) / 2, 1U);
    return run;
}

static void write_run(const struct cell_run *run, struct json *json)
{
    static const uint64_t nothing[EFFORT_COUNT];
    if (memcmp(run->percents, nothing, sizeof nothing) == 0)
        return;
    json_open(json, NULL, '[');
    json_numbers(json, (uint64_t[]){run->first, run->count, run->mpi_call}, 3);
    json_numbers(json, run->percents, EFFORT_COUNT);
    json_close(json, ']');
}

static void write_cells(const struct lane_course *course, struct window window, struct json *json)
{
    size_t count = (window.to_ns - window.from_ns + window.cell_ns - 1) / window.cell_ns;
    AUTO_FREE struct lane_cell *cells = lane_course_cells(course, window, count);
    struct cell_run run = {0};
    json_open(json, "cells", '[');
    for (size_t i = 0; i < count; i++) {
        struct cell_run next = describe_cell(&cells[i], i, window.cell_ns);
        if (next.mpi_call == run.mpi_call &&
            memcmp(next.percents, run.percents, sizeof run.percents) == 0) {
            run.count++;
        } else {
            write_run(&run, json);
            run = next;
        }
    }
    write_run(&run, json);
    json_close(json, ']');
}

static void write_stretches(const struct lane_course *course, struct window window,
                            struct json *json)
{
    json_open(json, "stretches", '[');
    array_each (stretch, course->stretches) {
        uint64_t duration_ns = stretch->end_ns - stretch->start_ns;
        if (duration_ns < LEAST_STRETCH_CELLS * window.cell_ns ||
            stretch->end_ns <= window.from_ns || stretch->start_ns >= window.to_ns)
            continue;
        json_open(json, NULL, '[');
        json_numbers(
            json, (uint64_t[]){stretch->start_ns, duration_ns, stretch->mpi_call, stretch->seen_ns},
            4);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_lane(const struct request *request, const struct rank_lane *lane, size_t place,
                       struct window window)
{
    struct json *json = request->json;
    const struct lane_course *course = rank_cache_course(&request->document->ranks, lane, place);
    json_open(json, NULL, '{');
    if (lane->rank)
        json_number(json, "rank", lane->rank->number);
    json_text(json, "host", request->index->profile->cluster.hosts[lane->host].name);
    json_number(json, "threads", lane->thread_count);
    json_open(json, "total", '[');
    json_numbers(json, lane->times.ns, EFFORT_COUNT);
    json_close(json, ']');
    write_cells(course, window, json);
    write_stretches(course, window, json);
    json_close(json, '}');
}

// An array of the lanes' rows.
static struct ranked *order_lanes(const struct rank_lanes *lanes, bool is_by_compute)
{
    struct ranked *order = NULL;
    for (uint32_t i = 0; i < arrlenu(lanes->lanes); i++)
        arrput(order, ((struct ranked){i, lanes->lanes[i].times.ns[EFFORT_COMPUTE]}));
    if (is_by_compute)
        table_rank(&(struct table){0}, order, 0);
    return order;
}

struct error *route_rank_timeline(const struct request *request)
{
    static const char *const orders[] = {"id", "compute"};
    struct rank_cache *cache = &request->document->ranks;
    struct window window;
    uint64_t first = 0, count = USUAL_LANES;
    size_t is_by_compute = 0;
    TRY(request_window(request, &window));
    TRY(request_number(request, "first", 0, UINT32_MAX, &first));
    TRY(request_number(request, "count", 1, RANK_CACHE_COURSES, &count));
    TRY(request_choice(request, "order", orders, COUNT_OF(orders), &is_by_compute));
    TRY(refuse_zones(request));
    AUTO_FREE char *key = request_key(request, " start end pixels first count order ");
    TRY(rank_cache_lanes(cache, request->index, request->query, key));
    AUTO_ARRAY struct ranked *order = order_lanes(&cache->lanes, is_by_compute);
    const struct sample_filter *filter = &cache->lanes.spans.filter;
    struct json *json = request->json;
    json_number(json, "start_ns", window.from_ns);
    json_number(json, "cell_ns", window.cell_ns);
    json_number(json, "period_ns", request->index->profile->series[0].period_ns);
    json_flag(json, "sees_waits", filter->is_timed);
    json_number(json, "count", arrlenu(order));
    json_number(json, "first", first);
    json_open(json, "calls", '[');
    for (size_t call = 0; call < intern_count(&cache->efforts.mpi_calls); call++)
        json_text(json, NULL, efforts_call_name(&cache->efforts, (uint16_t)call));
    json_close(json, ']');
    json_open(json, "lanes", '[');
    for (size_t place = first; place < first + count && place < arrlenu(order); place++)
        write_lane(request, &cache->lanes.lanes[order[place].key], place, window);
    json_close(json, ']');
    return NULL;
}
