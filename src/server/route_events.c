// The routes about single events, and about the stacks behind a kind of them.
#include "query/event_text.h"
#include "server/routes.h"
#include "server/stack_json.h"
#include "views/event_rows.h"
#include "views/render.h"

enum { USUAL_EVENTS = 100, MOST_EVENTS = 1000, USUAL_STACKS = 10, MOST_STACKS = 200 };

static void write_events(const struct request *request, const event_id *events, size_t count)
{
    CLEANUP(table_deinit) struct table table = {0};
    event_rows_begin(&table, request->index->profile);
    event_rows_add(&table, request->index, events, count);
    render_rows_json(&table, "rows", request->json, NULL);
}

static struct error *list_events(const struct request *request)
{
    struct event_cache *cache = &request->document->events;
    AUTO_FREE char *key = request_key(request, " first count event ");
    if (cache->key && strcmp(cache->key, key) == 0)
        return NULL;
    memory_replace_string(&cache->key, NULL);
    array_clear(cache->list);
    struct event_choice choice = {0, request_word(request, "search"),
                                  request_word(request, "sort")};
    TRY(request_types(request, &choice.types));
    TRY(event_list_make(request->index, request->query, &choice, &cache->list));
    cache->key = memory_copy_string(key);
    return NULL;
}

struct error *route_events(const struct request *request)
{
    uint64_t first = 0, count = USUAL_EVENTS, sought = UINT64_MAX;
    TRY(request_number(request, "first", 0, UINT32_MAX, &first));
    TRY(request_number(request, "count", 0, MOST_EVENTS, &count));
    TRY(request_number(request, "event", 0, UINT32_MAX, &sought));
    TRY(list_events(request));
    const event_id *list = request->document->events.list;
    size_t all = arrlenu(list);
    first = MINIMUM(first, all);
    json_number(request->json, "count", all);
    json_number(request->json, "first", first);
    for (size_t i = 0; sought != UINT64_MAX && i < all; i++)
        if (list[i] == sought)
            json_number(request->json, "index", i);
    write_events(request, list ? list + first : NULL, MINIMUM(count, all - first));
    return NULL;
}

struct error *route_event(const struct request *request)
{
    const struct profile_index *index = request->index;
    struct event_numbers numbers = events_number(index->profile);
    uint64_t id = UINT64_MAX;
    TRY(request_number(request, "event", 0, UINT32_MAX, &id));
    if (id >= numbers.count)
        return error_usage("this needs `event`, the id of an event of the recording");
    struct event_place place = events_find(&numbers, (event_id)id);
    struct span_row span = series_row(place.series, place.row);
    write_events(request, &(event_id){(event_id)id}, 1);
    json_text(request->json, "process",
              index->profile->processes[index->profile->threads[span.thread].process].name);
    struct quantity priority = event_priority(place.series->type == SERIES_RUNS ? span.value : 0);
    json_text(request->json, "priority", *priority.text ? priority.text : NULL);
    stack_write_json(index, &index->calls, index->calls.leaf[span.stack], request->json);
    return NULL;
}

struct error *route_stacks(const struct request *request)
{
    const struct analysis *analysis = request->analysis;
    uint64_t limit = USUAL_STACKS;
    TRY(request_number(request, "limit", 1, MOST_STACKS, &limit));
    AUTO_FREE uint64_t *counts = ALLOCATE(uint64_t, analysis->calls->count);
    const struct sample_filter *filter = &analysis->filter;
    for (size_t row = filter->first; row < filter->end; row++) {
        call_id leaf = analysis->calls->leaf[filter->series->stack[row]];
        if (leaf != CALL_DROPPED && filter->series->time_ns[row] >= filter->from_ns)
            counts[leaf] += filter_passes(filter, row);
    }
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (call_id call = 1; call < analysis->calls->count; call++)
        if (analysis_self(analysis, call) || counts[call])
            arrput(ranking, ((struct ranked){call, analysis_self(analysis, call), counts[call]}));
    request_write_scale(request);
    json_number(request->json, "count", arrlenu(ranking));
    table_rank(&(struct table){0}, ranking, limit);
    json_open(request->json, "rows", '[');
    array_each (ranked, ranking) {
        json_open(request->json, NULL, '{');
        json_number(request->json, "self", ranked->first);
        json_number(request->json, "events", ranked->second);
        stack_write_json(request->index, analysis->calls, ranked->key, request->json);
        json_close(request->json, '}');
    }
    json_close(request->json, ']');
    return NULL;
}
