// The routes of what a program marks: one zone, its frames, and the plots of its counters.
#include "server/routes.h"

enum { USUAL_PLOTS = 16, MOST_PLOTS = 64 };

struct error *route_zone(const struct request *request)
{
    const struct profile *profile = request->index->profile;
    uint64_t row = 0;
    TRY(request_number(request, "span", 0, UINT32_MAX, &row));
    if (row >= profile->zones.spans.count)
        return error_new("the recording has no such zone");
    struct zone zone = zone_table_get(&profile->zones.spans, row);
    const struct mark_name *name = &profile->zones.names[zone.name];
    const struct thread *thread = &profile->threads[zone.thread];
    struct json *json = request->json;
    json_text(json, "name", name->name);
    json_text(json, "file", name->file);
    json_number(json, "line", name->line);
    json_number(json, "start_ns", zone.start_ns);
    json_number(json, "duration_ns", zone.duration_ns);
    json_number(json, "self_ns", zone.self_ns);
    json_number(json, "depth", zone.depth);
    json_flag(json, "unfinished", zone.is_unfinished);
    json_text(json, "thread", thread->name);
    json_number(json, "tid", thread->tid);
    request_write_whereabouts(profile, &profile->processes[thread->process], json);
    return NULL;
}

// Frames and counters belong to a process of a run, so no other filter bears on them.
static struct error *filter_processes(const struct request *request, struct sample_filter *filter)
{
    static const struct series nothing;
    return filter_init(filter, request->index->profile, &nothing,
                       &(struct query){.processes = request->query->processes,
                                       .hosts = request->query->hosts,
                                       .ranks = request->query->ranks,
                                       .run = request->query->run});
}

static struct error *chart_frames(const struct request *request)
{
    struct frame_cache *cache = &request->document->frames;
    AUTO_BUFFER struct buffer key = {0};
    buffer_format(&key, "%u ", (unsigned)request->query->run);
    array_each (process, request->query->processes)
        buffer_format(&key, "%zu %s", strlen(*process), *process);
    array_each (host, request->query->hosts)
        buffer_format(&key, "h%zu %s", strlen(*host), *host);
    array_each (range, request->query->ranks)
        buffer_format(&key, "r%u-%u ", range->first, range->last);
    if (cache->key && strcmp(cache->key, buffer_text(&key)) == 0)
        return NULL;
    CLEANUP(filter_deinit) struct sample_filter filter;
    TRY(filter_processes(request, &filter));
    frame_chart_deinit(&cache->chart);
    frame_chart_init(&cache->chart, request->index->profile, filter.threads);
    memory_replace_string(&cache->key, memory_copy_string(buffer_text(&key)));
    return NULL;
}

static void write_frame(const struct frame_chart *chart, const char *key, size_t row,
                        struct json *json)
{
    json_open(json, key, '{');
    json_number(json, "number", row + 1);
    json_number(json, "start_ns", chart->laps[row].start_ns);
    json_number(json, "duration_ns", chart->laps[row].duration_ns);
    json_close(json, '}');
}

struct error *route_frame(const struct request *request)
{
    const struct frame_chart *chart = &request->document->frames.chart;
    uint64_t number = 0;
    TRY(request_number(request, "number", 0, arrlenu(request->index->profile->zones.laps),
                       &number));
    TRY(chart_frames(request));
    size_t before = number ? frame_chart_count_before(chart, number - 1) : 0;
    size_t next = frame_chart_count_before(chart, number);
    if (number)
        write_frame(chart, "frame", number - 1, request->json);
    if (before)
        write_frame(chart, "previous", chart->rows[before - 1], request->json);
    if (next < arrlenu(chart->rows))
        write_frame(chart, "next", chart->rows[next], request->json);
    if (chart->rows)
        write_frame(chart, "slowest", chart->slowest, request->json);
    return NULL;
}

struct error *route_frame_times(const struct request *request)
{
    const struct frame_chart *chart = &request->document->frames.chart;
    struct window window;
    TRY(request_window(request, &window));
    TRY(chart_frames(request));
    struct json *json = request->json;
    AUTO_ARRAY struct frame_bar *bars = frame_chart_bars(chart, window);
    json_number(json, "count", arrlenu(chart->rows));
    json_number(json, "processes", chart->process_count);
    json_number(json, "median_ns", chart->median_ns);
    json_open(json, "bars", '[');
    array_each (bar, bars) {
        const struct lap *slowest = &chart->laps[bar->slowest];
        uint64_t numbers[] = {
            bar->start_ns,     bar->end_ns,       bar->count,          bar->total_ns / bar->count,
            bar->slowest + 1U, slowest->start_ns, slowest->duration_ns};
        json_open(json, NULL, '[');
        json_numbers(json, numbers, COUNT_OF(numbers));
        json_close(json, ']');
    }
    json_close(json, ']');
    return NULL;
}

static void write_plot(const struct profile *profile, const struct plot *plot, struct window window,
                       struct json *json)
{
    const struct process *process = &profile->processes[profile->threads[plot->thread].process];
    AUTO_ARRAY struct plot_cell *cells = plot_cells(plot, window);
    json_open(json, NULL, '{');
    json_text(json, "name", profile->zones.names[plot->name].name);
    json_text(json, "process", process->name);
    json_number(json, "pid", process->pid);
    request_write_whereabouts(profile, process, json);
    json_real(json, "least", plot->whole.least);
    json_real(json, "most", plot->whole.most);
    json_open(json, "cells", '[');
    array_each (cell, cells) {
        json_open(json, NULL, '[');
        json_numbers(json, (uint64_t[]){cell->time_ns, cell->count}, 2);
        json_real(json, NULL, cell->last);
        json_real(json, NULL, cell->extremes.least);
        json_real(json, NULL, cell->extremes.most);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_close(json, '}');
}

struct error *route_plots(const struct request *request)
{
    const struct profile *profile = request->index->profile;
    uint64_t first = 0, count = USUAL_PLOTS, passed = 0;
    struct window window;
    TRY(request_window(request, &window));
    TRY(request_number(request, "first", 0, UINT32_MAX, &first));
    TRY(request_number(request, "count", 0, MOST_PLOTS, &count));
    CLEANUP(filter_deinit) struct sample_filter filter;
    TRY(filter_processes(request, &filter));
    if (!request->document->plots)
        request->document->plots = plots_make(profile);
    json_open(request->json, "plots", '[');
    array_each (plot, request->document->plots) {
        if (filter.threads[plot->thread] && passed >= first && passed < first + count)
            write_plot(profile, plot, window, request->json);
        passed += filter.threads[plot->thread];
    }
    json_close(request->json, ']');
    json_number(request->json, "first", first);
    json_number(request->json, "count", passed);
    return NULL;
}
