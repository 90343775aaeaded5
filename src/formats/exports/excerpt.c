#include "formats/exports/excerpt.h"

#include "model/members.h"
#include "query/event_text.h"
#include "query/order.h"

const struct track_type track_types[TRACK_COUNT] = {
    [TRACK_ZONES] = {"zone", "zones"},
    [TRACK_FRAMES] = {"frame", "frames"},
    [TRACK_SYSCALLS] = {"syscall", "system calls", 1 << SERIES_SYSCALLS},
    [TRACK_FAULTS] = {"fault", "page faults", 1 << SERIES_FAULTS | 1 << SERIES_PAGE_OUTS},
    [TRACK_STATES] = {"state", "runs and waits", 1 << SERIES_RUNS | 1 << SERIES_WAITS},
    [TRACK_INTERRUPTS] = {"interrupt", "interrupts", 1 << SERIES_INTERRUPTS},
    [TRACK_GAPS] = {"gap", "lost events", 1 << SERIES_GAPS},
    [TRACK_PAUSES] = {"pause", "pauses"},
};

static bool reaches_range(const struct sample_filter *filter, uint64_t start_ns,
                          uint64_t duration_ns)
{
    return start_ns < filter->to_ns &&
           (start_ns >= filter->from_ns || start_ns + duration_ns > filter->from_ns);
}

// By node, for free(): its place in depth-first order.
static uint32_t *rank_nodes(const struct merged_tree *tree)
{
    size_t count = arrlenu(tree->nodes);
    AUTO_FREE uint32_t *below = ALLOCATE(uint32_t, count);
    for (size_t node = count; node-- > 1;)
        below[tree->nodes[node].parent] += below[node] + 1;
    uint32_t *ranks = ALLOCATE(uint32_t, count);
    AUTO_FREE uint32_t *placed = ALLOCATE(uint32_t, count);
    for (size_t node = 1; node < count; node++) {
        uint32_t parent = tree->nodes[node].parent;
        ranks[node] = ranks[parent] + 1 + placed[parent];
        placed[parent] += below[node] + 1;
    }
    return ranks;
}

static void sort_by_tree(struct merged_tree *tree, uint32_t *rows)
{
    AUTO_FREE uint32_t *ranks = rank_nodes(tree);
    AUTO_FREE uint64_t *keys = ALLOCATE(uint64_t, arrlenu(rows));
    for (size_t i = 0; i < arrlenu(rows); i++)
        keys[i] = ranks[merged_tree_node_of_row(tree, rows[i])];
    order_by_keys(keys, rows, arrlenu(rows));
}

static void add_weighed(struct excerpt *excerpt)
{
    const struct sample_filter *filter = &excerpt->analysis->filter;
    AUTO_ARRAY uint32_t *rows = NULL;
    for (size_t row = filter->first; row < filter->end; row++)
        if (analysis_weight(excerpt->analysis, row))
            arrput(rows, (uint32_t)row);
    if (rows && !excerpt->has_times)
        sort_by_tree(&excerpt->tree, rows);
    array_each (row, rows)
        arrput(excerpt->threads[filter->series->thread[*row]].weighed, *row);
}

static void add_marks(struct excerpt *excerpt)
{
    const struct sample_filter *filter = &excerpt->analysis->filter;
    const struct zones *zones = &excerpt->profile->zones;
    for (uint32_t row = 0; row < zones->spans.count; row++) {
        struct zone zone = zone_table_get(&zones->spans, row);
        if (filter->threads[zone.thread] &&
            reaches_range(filter, zone.start_ns, zone.duration_ns) &&
            zone_cover_has(zone_cover_for(filter->cover, zone.name), zone.thread,
                           MAXIMUM(zone.start_ns, filter->from_ns)))
            arrput(excerpt->threads[zone.thread].tracks[TRACK_ZONES], row);
    }
    array_each (lap, zones->laps)
        if (filter->threads[lap->thread] && reaches_range(filter, lap->start_ns, lap->duration_ns))
            arrput(excerpt->threads[lap->thread].tracks[TRACK_FRAMES],
                   (uint32_t)(lap - zones->laps));
    const struct pause *pauses = excerpt->profile->pauses;
    array_each (pause, pauses)
        if (reaches_range(filter, pause->start_ns, pause->end_ns - pause->start_ns))
            arrput(excerpt->threads[0].tracks[TRACK_PAUSES], (uint32_t)(pause - pauses));
}

static bool takes_event(const struct analysis *analysis, const struct sample_filter *filter,
                        size_t row)
{
    struct span_row span = series_row(filter->series, row);
    if (!reaches_range(filter, span.time_ns, span.duration_ns))
        return false;
    if (filter->series->type == SERIES_GAPS)
        return true;
    return filter_admits(filter, row) &&
           zone_cover_has(filter->cover, span.thread, MAXIMUM(span.time_ns, filter->from_ns)) &&
           (!span.stack || call_table_keeps(analysis->calls, span.stack));
}

static struct error *add_events(struct excerpt *excerpt, enum track track)
{
    const struct event_numbers *numbers = &excerpt->numbers;
    struct sample_filter filters[EVENT_TYPE_COUNT] = {0};
    struct event_walk walk = {0};
    struct error *error = NULL;
    for (size_t type = 0; type < EVENT_TYPE_COUNT && !error; type++) {
        const struct series *series = numbers->series[type];
        if (!series || !(track_types[track].series >> type & 1))
            continue;
        error = filter_init(&filters[type], excerpt->profile, series, excerpt->analysis->query);
        events_walk_add(&walk, series, 0, filters[type].end);
    }
    for (struct event_place place; !error && events_walk_next(&walk, &place);)
        if (takes_event(excerpt->analysis, &filters[place.series->type], place.row))
            arrput(excerpt->threads[place.series->thread[place.row]].tracks[track],
                   numbers->first[place.series->type] + (event_id)place.row);
    for (size_t type = 0; type < EVENT_TYPE_COUNT; type++)
        filter_deinit(&filters[type]);
    return error;
}

struct error *excerpt_init(struct excerpt *excerpt, const struct analysis *analysis,
                           const struct export_options *options)
{
    const struct profile *profile = analysis->index->profile;
    const struct sample_filter *filter = &analysis->filter;
    uint64_t end_ns = events_end_ns(profile);
    *excerpt = (struct excerpt){
        analysis,
        profile,
        .threads = ALLOCATE(struct excerpt_thread, arrlenu(profile->threads)),
        .from_ns = filter->from_ns,
        .to_ns = MAXIMUM(filter->from_ns, MINIMUM(filter->to_ns, end_ns)),
        .has_times = end_ns && !filter->derived && !profile_has_sums(profile),
        .numbers = events_number(profile),
    };
    array_each (remark, options->remarks)
        arrput(excerpt->remarks, memory_copy_string(*remark));
    merged_tree_init(&excerpt->tree, analysis,
                     (struct merged_style){options->shows_processes, options->shows_threads});
    add_weighed(excerpt);
    add_marks(excerpt);
    for (enum track track = 0; track < TRACK_COUNT; track++)
        TRY(add_events(excerpt, track));
    return NULL;
}

void excerpt_deinit(struct excerpt *excerpt)
{
    for (size_t id = 0; id < arrlenu(excerpt->profile->threads); id++) {
        arrfree(excerpt->threads[id].weighed);
        for (enum track track = 0; track < TRACK_COUNT; track++)
            arrfree(excerpt->threads[id].tracks[track]);
    }
    free(excerpt->threads);
    array_free_strings(&excerpt->remarks);
    merged_tree_deinit(&excerpt->tree);
}

bool excerpt_lacks(const struct excerpt *excerpt, thread_id thread)
{
    for (enum track track = 0; track < TRACK_COUNT; track++)
        if (excerpt->threads[thread].tracks[track])
            return false;
    return !excerpt->threads[thread].weighed;
}

char *excerpt_title(const struct excerpt *excerpt)
{
    const char *title = excerpt->profile->run.title;
    AUTO_FREE char *query = query_describe(excerpt->analysis->query);
    return memory_format("%s: %s%s%s%s", title ? title : "dogfish", excerpt->analysis->metric.name,
                         *query ? " (" : "", query, *query ? ")" : "");
}

struct error *excerpt_refuse_empty(const char *viewer)
{
    return error_advise(error_new("there is nothing to export, and %s opens no empty file", viewer),
                        "Widen the query, or record for longer.");
}

static struct interval describe_event(struct track_walk *walk, event_id id)
{
    const struct analysis *analysis = walk->excerpt->analysis;
    struct event_place place = events_find(&walk->excerpt->numbers, id);
    struct span_row span = series_row(place.series, place.row);
    // A run's kind and stack are those of its end.
    bool is_run = place.series->type == SERIES_RUNS;
    walk->name = is_run ? series_kind_name(SERIES_WALL, WAIT_STATE_COUNT)
                        : event_name(place.series->type, span.kind);
    struct interval interval = {span.time_ns, span.time_ns + span.duration_ns, walk->name.text,
                                .stack = is_run ? 0 : span.stack,
                                .is_unfinished = span.kind & SPAN_UNFINISHED};
    if (walk->is_terse)
        return interval;
    event_append_details(walk->excerpt->profile, place, &walk->details);
    event_append_result(place, &walk->result);
    if (is_run)
        buffer_format(&walk->result, "%s, on CPU %u", event_name(SERIES_RUNS, span.kind).text,
                      members_local_cpu(walk->excerpt->profile, span.cpu));
    call_id call = event_blame(analysis->index, analysis->calls,
                               interval.stack ? analysis->calls->leaf[interval.stack] : 0);
    if (call)
        interval.function = analysis->index->function_names[analysis_function(analysis, call)];
    return interval;
}

static struct interval describe(struct track_walk *walk, uint32_t row)
{
    const struct profile *profile = walk->excerpt->profile;
    switch (walk->track) {
    case TRACK_ZONES: {
        struct zone zone = zone_table_get(&profile->zones.spans, row);
        return (struct interval){zone.start_ns, zone.start_ns + zone.duration_ns,
                                 profile->zones.names[zone.name].name,
                                 .is_unfinished = zone.is_unfinished};
    }
    case TRACK_FRAMES: {
        const struct lap *lap = &profile->zones.laps[row];
        buffer_format(&walk->details, "number %u", row + 1);
        return (struct interval){lap->start_ns, lap->start_ns + lap->duration_ns, "frame"};
    }
    case TRACK_PAUSES:
        return (struct interval){profile->pauses[row].start_ns, profile->pauses[row].end_ns,
                                 "recording paused"};
    default:
        return describe_event(walk, row);
    }
}

bool track_walk_next(struct track_walk *walk, struct interval *interval)
{
    const uint32_t *rows = walk->excerpt->threads[walk->thread].tracks[walk->track];
    if (walk->next == arrlenu(rows))
        return false;
    walk->details.size = walk->result.size = 0;
    *interval = describe(walk, rows[walk->next++]);
    interval->details = buffer_text(&walk->details);
    interval->result = buffer_text(&walk->result);
    const struct sample_filter *filter = &walk->excerpt->analysis->filter;
    interval->is_clipped = interval->start_ns < filter->from_ns || interval->end_ns > filter->to_ns;
    // The events of two series may overlap, where a recording has lost some.
    interval->start_ns = MAXIMUM(interval->start_ns, MAXIMUM(filter->from_ns, walk->end_ns));
    interval->end_ns = MAXIMUM(interval->start_ns, MINIMUM(interval->end_ns, filter->to_ns));
    walk->end_ns = walk->track == TRACK_ZONES ? 0 : interval->end_ns;
    return true;
}

void track_walk_deinit(struct track_walk *walk)
{
    buffer_deinit(&walk->details);
    buffer_deinit(&walk->result);
}
