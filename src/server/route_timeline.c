// The routes of the timeline. Its lanes are kept for as long as the filters stay the same.
#include "model/members.h"
#include "server/routes.h"
#include "server/track_json.h"

enum {
    USUAL_LANES = 32,
    MOST_LANES = 128,
    USUAL_LEVELS = 12,
    MOST_LEVELS = 768,
    MOST_WAKEUPS = 2000,
};

static const char *const colourings[] = {[COLOUR_BY_REASON] = "reason",
                                         [COLOUR_BY_CPU] = "cpu",
                                         [COLOUR_BY_PRIORITY] = "priority",
                                         [COLOUR_BY_THREAD] = "thread"};

static struct error *lay_out(const struct request *request)
{
    static const char *const rows[] = {"thread", "cpu"}, *const orders[] = {"id", "busiest"};
    struct timeline_cache *cache = &request->document->timeline;
    AUTO_FREE char *key = request_key(request, " start end pixels first count levels type colour "
                                               "event lane time back from to frame zone no-zone ");
    if (cache->key && strcmp(cache->key, key) == 0)
        return NULL;
    size_t by_cpu = 0, busiest_first = 0;
    TRY(request_choice(request, "by", rows, COUNT_OF(rows), &by_cpu));
    TRY(request_choice(request, "order", orders, COUNT_OF(orders), &busiest_first));
    memory_replace_string(&cache->key, NULL);
    timeline_deinit(&cache->lanes);
    TRY(timeline_init(&cache->lanes, request->index->profile, request->query,
                      (struct timeline_layout){by_cpu, busiest_first}));
    cache->key = memory_copy_string(key);
    return NULL;
}

static void write_lane(struct track_writer *writer, size_t index)
{
    const struct timeline *timeline = writer->timeline;
    const struct lane *lane = &timeline->lanes[index];
    const struct profile *profile = timeline->profile;
    const struct thread *thread = &profile->threads[lane->thread];
    const struct process *process = &profile->processes[thread->process];
    struct json *json = writer->json;
    json_open(json, NULL, '{');
    json_number(json, "id", timeline->by_cpu ? members_local_cpu(profile, lane->id) : lane->id);
    json_text(json, "name", thread->name);
    json_number(json, "pid", process->pid);
    struct process of_cpu = {.host = cluster_host_of_cpu(&profile->cluster, lane->id)};
    request_write_whereabouts(profile, timeline->by_cpu ? &of_cpu : process, json);
    json_text(json, "process", process->name);
    json_number(json, "start_ns", lane->start_ns);
    json_number(json, "end_ns", lane->end_ns);
    json_number(json, "running_ns", lane->running_ns);
    json_flag(json, "born", lane->is_born);
    json_flag(json, "dies", lane->dies);
    track_write_lane(writer, index);
    track_write_zones(writer, index);
    json_close(json, '}');
}

// Some arrows out of many would tell a false story, so it is all or none.
static void write_wakeups(const struct track_writer *writer)
{
    const struct wakeup *wakeups = writer->timeline->wakeups;
    size_t first = writer->from_ns ? array_count_up_to(wakeups, time_ns, writer->from_ns - 1) : 0;
    size_t end = array_count_up_to(wakeups, time_ns, writer->to_ns - 1);
    json_number(writer->json, "wakeup_count", end - first);
    json_open(writer->json, "wakeups", '[');
    for (size_t i = first; end - first <= MOST_WAKEUPS && i < end; i++)
        json_number_list(writer->json, NULL,
                         (uint64_t[]){wakeups[i].time_ns, wakeups[i].from_lane,
                                      wakeups[i].arrival_ns, wakeups[i].to_lane},
                         4);
    json_close(writer->json, ']');
}

// Those that touch within a pixel are merged.
static void write_gaps(const struct track_writer *writer)
{
    const struct series *gaps = writer->timeline->numbers.series[SERIES_GAPS];
    json_open(writer->json, "gaps", '[');
    for (size_t row = 0; row < series_count(gaps) && gaps->time_ns[row] < writer->to_ns;) {
        uint64_t start_ns = gaps->time_ns[row], end_ns = start_ns, lost = 0;
        for (; row < series_count(gaps) && gaps->time_ns[row] <= end_ns + writer->pixel_ns; row++) {
            end_ns = MAXIMUM(end_ns, gaps->time_ns[row] + gaps->duration_ns[row]);
            lost += gaps->value[row];
        }
        if (end_ns >= writer->from_ns)
            json_number_list(writer->json, NULL, (uint64_t[]){start_ns, end_ns, lost}, 3);
    }
    json_close(writer->json, ']');
}

static struct error *read_window(const struct request *request, struct track_writer *writer)
{
    struct window window;
    size_t colouring = 0;
    writer->levels = USUAL_LEVELS;
    TRY(request_window(request, &window));
    TRY(request_number(request, "levels", 0, MOST_LEVELS, &writer->levels));
    TRY(request_choice(request, "colour", colourings, COUNT_OF(colourings), &colouring));
    TRY(request_types(request, &writer->types));
    writer->from_ns = window.from_ns;
    writer->to_ns = window.to_ns;
    writer->pixel_ns = window.cell_ns;
    writer->colouring = (enum colouring)colouring;
    return NULL;
}

struct error *route_timeline(const struct request *request)
{
    const struct timeline *timeline = &request->document->timeline.lanes;
    CLEANUP(track_writer_deinit) struct track_writer writer = {timeline, .json = request->json};
    uint64_t first = 0, count = USUAL_LANES;
    TRY(read_window(request, &writer));
    TRY(request_number(request, "first", 0, UINT32_MAX, &first));
    TRY(request_number(request, "count", 0, MOST_LANES, &count));
    TRY(lay_out(request));
    struct json *json = request->json;
    json_number(json, "start_ns", writer.from_ns);
    json_number(json, "end_ns", writer.to_ns);
    json_text(json, "colour", colourings[writer.colouring]);
    json_flag(json, "by_cpu", timeline->by_cpu);
    json_number(json, "count", arrlenu(timeline->lanes));
    json_number(json, "first", first);
    json_open(json, "lanes", '[');
    for (size_t lane = first; lane < first + count && lane < arrlenu(timeline->lanes); lane++)
        write_lane(&writer, lane);
    json_close(json, ']');
    json_open(json, "depths", '[');
    for (size_t lane = 0; timeline->zones.first && lane < arrlenu(timeline->lanes); lane++)
        json_number(json, NULL, timeline->lanes[lane].level_count);
    json_close(json, ']');
    track_write_legend(&writer);
    write_wakeups(&writer);
    write_gaps(&writer);
    return NULL;
}

struct found {
    bool exists;
    uint64_t time_ns;
    event_id id;
};

static struct found step(const struct timeline *timeline, size_t lane, unsigned types,
                         struct found from, bool goes_back)
{
    struct found best = {0};
    for (enum series_type type = 0; type <= SERIES_GAPS; type++) {
        size_t row;
        if (!(types >> type & 1) ||
            !timeline_step(timeline, type, lane, from.time_ns, from.id, goes_back, &row))
            continue;
        uint64_t time_ns = timeline->numbers.series[type]->time_ns[row];
        if (!best.exists || (goes_back ? time_ns >= best.time_ns : time_ns < best.time_ns))
            best = (struct found){true, time_ns, timeline->numbers.first[type] + (event_id)row};
    }
    return best;
}

struct error *route_locate(const struct request *request)
{
    const struct timeline *timeline = &request->document->timeline.lanes;
    uint64_t id = UINT64_MAX, lane = TIMELINE_NO_LANE;
    struct found found = {0};
    unsigned types = 0;
    TRY(request_number(request, "event", 0, UINT32_MAX, &id));
    TRY(request_number(request, "lane", 0, UINT32_MAX, &lane));
    TRY(request_number(request, "time", 0, FILTER_NEVER_NS, &found.time_ns));
    TRY(request_types(request, &types));
    TRY(lay_out(request));
    if (id < timeline->numbers.first[EVENT_TYPE_COUNT]) {
        struct event_place place = events_find(&timeline->numbers, (event_id)id);
        found = (struct found){true, place.series->time_ns[place.row], (event_id)id};
        lane = place.series->type == SERIES_GAPS ? TIMELINE_NO_LANE
                                                 : timeline_lane_of(timeline, place);
    }
    bool has_lane = lane < arrlenu(timeline->lanes);
    if (request_word(request, "back"))
        found = has_lane ? step(timeline, lane, types, found, request_flag(request, "back"))
                         : (struct found){0};
    if (has_lane)
        json_number(request->json, "lane", lane);
    if (!found.exists)
        return NULL;
    struct event_place place = events_find(&timeline->numbers, found.id);
    json_number(request->json, "event", found.id);
    json_number(request->json, "time_ns", found.time_ns);
    json_number(request->json, "duration_ns", series_row(place.series, place.row).duration_ns);
    return NULL;
}
