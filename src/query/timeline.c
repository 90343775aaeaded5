#include "query/timeline.h"

#include "base/parse.h"
#include "model/members.h"
#include "query/order.h"

static size_t owner_count(const struct timeline *timeline)
{
    return timeline->by_cpu ? PARSE_MAX_CPU + 1 : arrlenu(timeline->profile->threads);
}

// A thread that waits is on no CPU, and a gap is nobody's.
static bool has_track(const struct timeline *timeline, enum series_type type)
{
    return timeline->numbers.series[type] && type != SERIES_GAPS &&
           !(timeline->by_cpu && type == SERIES_WAITS);
}

// `owner` is a thread, or a CPU if the lanes are those. The lane is stretched to hold the span.
static struct lane *find_lane(struct timeline *timeline, struct map *by_id, uint32_t owner,
                              uint64_t start_ns, uint64_t duration_ns)
{
    uint32_t *slot = &timeline->lane_of_thread[owner];
    if (*slot == TIMELINE_NO_LANE) {
        thread_id thread = timeline->by_cpu ? 0 : owner;
        uint32_t id = thread ? timeline->profile->threads[thread].tid : owner;
        uint64_t key =
            members_task_key(timeline->profile, timeline->profile->threads[thread].process, id);
        if (!map_get(by_id, key)) {
            arrput(timeline->lanes, ((struct lane){id, .start_ns = UINT64_MAX}));
            map_put(by_id, key, arrlenu(timeline->lanes));
        }
        *slot = (uint32_t)map_get(by_id, key) - 1;
        timeline->lanes[*slot].thread = MAXIMUM(timeline->lanes[*slot].thread, thread);
    }
    struct lane *lane = &timeline->lanes[*slot];
    lane->start_ns = MINIMUM(lane->start_ns, start_ns);
    lane->end_ns = MAXIMUM(lane->end_ns, start_ns + duration_ns);
    return lane;
}

static void add_lanes(struct timeline *timeline, struct sample_filter filter, enum series_type type,
                      struct map *by_id)
{
    const struct series *series = filter.series = timeline->numbers.series[type];
    for (size_t row = 0; has_track(timeline, type) && row < series_count(series); row++) {
        if (!filter_passes(&filter, row))
            continue;
        uint64_t duration_ns = series_has_spans(series) ? series->duration_ns[row] : 0;
        struct lane *lane =
            find_lane(timeline, by_id, timeline->by_cpu ? series->cpu[row] : series->thread[row],
                      series->time_ns[row], duration_ns);
        if (type == SERIES_RUNS) {
            lane->running_ns += duration_ns;
            lane->dies = lane->thread && series->kind[row] == RUN_END_EXIT;
        } else if (type == SERIES_WAITS) {
            lane->is_born |= series->kind[row] == WAIT_UNBORN;
        }
    }
}

static void add_zone_lanes(struct timeline *timeline, const bool *threads, struct map *by_id)
{
    for (size_t row = 0; row < timeline->profile->zones.spans.count; row++) {
        struct zone zone = zone_table_get(&timeline->profile->zones.spans, row);
        if (!threads[zone.thread])
            continue;
        struct lane *lane =
            find_lane(timeline, by_id, zone.thread, zone.start_ns, zone.duration_ns);
        lane->level_count = MAXIMUM(lane->level_count, zone.depth + 1U);
    }
}

static void sort_lanes(struct timeline *timeline, bool busiest_first)
{
    const struct profile *profile = timeline->profile;
    size_t count = arrlenu(timeline->lanes);
    AUTO_FREE uint64_t *keys = ALLOCATE(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        const struct lane *lane = &timeline->lanes[i];
        uint32_t pid = profile->processes[profile->threads[lane->thread].process].pid;
        keys[i] = busiest_first ? ~lane->running_ns : map_pair(pid, lane->id);
    }
    AUTO_FREE uint32_t *order = order_identity(count);
    order_by_keys(keys, order, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = busiest_first
                      ? 0
                      : members_task_key(
                            profile, profile->threads[timeline->lanes[order[i]].thread].process, 0);
    order_by_keys(keys, order, count);
    AUTO_FREE uint32_t *places = ALLOCATE(uint32_t, count);
    AUTO_ARRAY struct lane *unsorted = timeline->lanes;
    timeline->lanes = NULL;
    for (uint32_t i = 0; i < count; i++) {
        arrput(timeline->lanes, unsorted[order[i]]);
        places[order[i]] = i;
    }
    for (size_t i = 0; i < owner_count(timeline); i++)
        if (timeline->lane_of_thread[i] != TIMELINE_NO_LANE)
            timeline->lane_of_thread[i] = places[timeline->lane_of_thread[i]];
}

static uint32_t lane_of(const struct timeline *timeline, const struct sample_filter *filter,
                        size_t row)
{
    return filter_passes(filter, row)
               ? timeline_lane_of(timeline, (struct event_place){filter->series, row})
               : TIMELINE_NO_LANE;
}

// A track is made in two passes over its events: one counts those of each lane, and one places
// them. Counts go two places on, so that placing moves each to where it belongs.
static void track_count(struct track *track, size_t lane)
{
    track->first[lane + 2]++;
}

static void track_make_room(struct track *track, size_t lane_count)
{
    for (size_t lane = 0; lane < lane_count; lane++)
        track->first[lane + 2] += track->first[lane + 1];
    size_t count = track->first[lane_count + 1];
    track->rows = ALLOCATE(uint32_t, count);
    track->starts_ns = ALLOCATE(uint64_t, count);
    track->busy_before_ns = ALLOCATE(uint64_t, count + 1);
    track->signposts_ns = ALLOCATE(uint64_t, count / TRACK_SIGNPOST_STEP + 1);
}

static void track_place(struct track *track, size_t lane, size_t row, uint64_t start_ns,
                        uint64_t duration_ns)
{
    size_t place = track->first[lane + 1]++;
    track->rows[place] = (uint32_t)row;
    track->starts_ns[place] = start_ns;
    track->busy_before_ns[place + 1] = duration_ns;
    if (place % TRACK_SIGNPOST_STEP == 0)
        track->signposts_ns[place / TRACK_SIGNPOST_STEP] = start_ns;
}

static void track_deinit(struct track *track)
{
    free(track->first);
    free(track->rows);
    free(track->starts_ns);
    free(track->busy_before_ns);
    free(track->signposts_ns);
}

// Turns durations into running sums. On a CPU, a call that blocks reaches past later ones: it is
// cut at the next.
static void sum_durations(struct track *track, size_t lane_count)
{
    for (size_t lane = 0; lane < lane_count; lane++) {
        for (size_t i = track->first[lane], end = track->first[lane + 1]; i < end; i++) {
            uint64_t room_ns =
                i + 1 < end ? track->starts_ns[i + 1] - track->starts_ns[i] : UINT64_MAX;
            track->busy_before_ns[i + 1] =
                track->busy_before_ns[i] + MINIMUM(track->busy_before_ns[i + 1], room_ns);
        }
    }
}

static void fill_track(struct timeline *timeline, const struct sample_filter *filter)
{
    const struct series *series = filter->series;
    struct track *track = &timeline->tracks[series->type];
    size_t lane_count = arrlenu(timeline->lanes);
    track->first = ALLOCATE(uint32_t, lane_count + 2);
    for (size_t row = 0; row < filter->end; row++) {
        uint32_t lane = lane_of(timeline, filter, row);
        if (lane != TIMELINE_NO_LANE)
            track_count(track, lane);
    }
    track_make_room(track, lane_count);
    for (size_t row = 0; row < filter->end; row++) {
        uint32_t lane = lane_of(timeline, filter, row);
        if (lane != TIMELINE_NO_LANE)
            track_place(track, lane, row, series->time_ns[row],
                        series_has_spans(series) ? series->duration_ns[row] : 0);
    }
    sum_durations(track, lane_count);
}

static size_t level_of(const struct timeline *timeline, const struct zone *zone)
{
    return timeline->lanes[timeline->lane_of_thread[zone->thread]].first_level + zone->depth;
}

// The zones of one thread at one depth follow each other, as its runs do.
static void fill_zones(struct timeline *timeline, const bool *threads)
{
    const struct zone_table *zones = &timeline->profile->zones.spans;
    struct track *track = &timeline->zones;
    uint32_t level_count = 0;
    array_each (lane, timeline->lanes) {
        lane->first_level = level_count;
        level_count += lane->level_count;
    }
    if (!level_count)
        return;
    track->first = ALLOCATE(uint32_t, level_count + 2);
    for (size_t row = 0; row < zones->count; row++) {
        struct zone zone = zone_table_get(zones, row);
        if (threads[zone.thread])
            track_count(track, level_of(timeline, &zone));
    }
    track_make_room(track, level_count);
    for (size_t row = 0; row < zones->count; row++) {
        struct zone zone = zone_table_get(zones, row);
        if (threads[zone.thread])
            track_place(track, level_of(timeline, &zone), row, zone.start_ns, zone.duration_ns);
    }
    sum_durations(track, level_count);
}

// Borrows from `query`.
static struct query for_all_time(const struct query *query, bool keeps_kinds)
{
    return (struct query){.processes = query->processes,
                          .threads = query->threads,
                          .hosts = query->hosts,
                          .ranks = query->ranks,
                          .cpus = query->cpus,
                          .run = query->run,
                          .kinds = keeps_kinds ? query->kinds : NULL};
}

struct error *timeline_init(struct timeline *timeline, const struct profile *profile,
                            const struct query *query, struct timeline_layout layout)
{
    *timeline = (struct timeline){profile, events_number(profile), layout.by_cpu};
    const struct series *ran = timeline->numbers.series[SERIES_RUNS];
    if (layout.by_cpu || !(zones_exist(&profile->zones) || profile->readings.events))
        TRY(events_require(profile, SERIES_RUNS));
    timeline->lane_of_thread = ALLOCATE(uint32_t, owner_count(timeline));
    memset(timeline->lane_of_thread, 0xff, owner_count(timeline) * sizeof(uint32_t));
    struct query tasks = for_all_time(query, false);
    CLEANUP(filter_deinit) struct sample_filter runs;
    static const struct series nothing;
    TRY(filter_init(&runs, profile, ran ? ran : &nothing, &tasks));
    CLEANUP(map_deinit) struct map by_id = {0};
    add_lanes(timeline, runs, ran ? SERIES_RUNS : SERIES_SAMPLES, &by_id);
    add_lanes(timeline, runs, SERIES_WAITS, &by_id);
    if (!layout.by_cpu)
        add_zone_lanes(timeline, runs.threads, &by_id);
    sort_lanes(timeline, layout.busiest_first);
    fill_zones(timeline, runs.threads);
    for (enum series_type type = 0; type <= SERIES_GAPS; type++) {
        if (!has_track(timeline, type))
            continue;
        struct query own = for_all_time(query, filter_has_kinds(query, type));
        CLEANUP(filter_deinit) struct sample_filter filter;
        TRY(filter_init(&filter, profile, timeline->numbers.series[type], &own));
        fill_track(timeline, &filter);
    }
    if (ran)
        timeline_find_wakeups(timeline, &runs);
    return NULL;
}

void timeline_deinit(struct timeline *timeline)
{
    arrfree(timeline->lanes);
    free(timeline->lane_of_thread);
    for (size_t type = 0; type < EVENT_TYPE_COUNT; type++)
        track_deinit(&timeline->tracks[type]);
    track_deinit(&timeline->zones);
    arrfree(timeline->wakeups);
    *timeline = (struct timeline){0};
}
