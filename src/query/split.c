#include "query/split.h"

#include "model/markers.h"
#include "model/members.h"
#include "query/cluster_filter.h"
#include "query/events.h"

static const enum series_type layers[] = {
    [SPLIT_USER] = SERIES_RUNS,
    [SPLIT_SYSCALL] = SERIES_SYSCALLS,
    [SPLIT_FAULT] = SERIES_FAULTS,
    [SPLIT_INTERRUPT] = SERIES_INTERRUPTS,
};

// A thread, as far as the sweep has come.
struct progress_mark {
    uint64_t at_ns;
    uint64_t ends_ns[COUNT_OF(layers)]; // of its latest span in each layer
};

static void advance(const struct sample_filter *filter, thread_id thread,
                    struct progress_mark *mark, uint64_t to_ns, struct split *split)
{
    uint64_t at_ns = mark->at_ns;
    uint64_t limit_ns = MINIMUM(to_ns, mark->ends_ns[SPLIT_USER]);
    for (size_t layer = COUNT_OF(layers); layer-- > 0;) {
        uint64_t end_ns = MAXIMUM(at_ns, MINIMUM(limit_ns, mark->ends_ns[layer]));
        split->parts_ns[layer] += zone_cover_clip_ns(filter->cover, thread, at_ns, end_ns);
        at_ns = end_ns;
    }
    mark->at_ns = MAXIMUM(mark->at_ns, to_ns);
}

// `filter` is of the runs: a call may go on on another CPU than the one that it started on.
static void sweep(const struct profile *profile, const struct sample_filter *filter,
                  struct split *split)
{
    size_t thread_count = arrlenu(profile->threads);
    AUTO_FREE struct progress_mark *marks = ALLOCATE(struct progress_mark, thread_count);
    for (size_t i = 0; i < thread_count; i++)
        marks[i].at_ns = filter->from_ns;
    struct event_walk walk = {0};
    size_t layer_of[EVENT_TYPE_COUNT] = {0};
    for (size_t layer = 0; layer < COUNT_OF(layers); layer++) {
        const struct series *series = profile_find_series(profile, layers[layer]);
        layer_of[layers[layer]] = layer;
        if (series)
            events_walk_add(&walk, series, 0, series_count_before(series, filter->to_ns));
    }
    for (struct event_place place; events_walk_next(&walk, &place);) {
        const struct series *series = place.series;
        if (!series->duration_ns[place.row] ||
            (series == filter->series && !filter_admits(filter, place.row)))
            continue;
        struct progress_mark *mark = &marks[series->thread[place.row]];
        advance(filter, series->thread[place.row], mark, series->time_ns[place.row], split);
        mark->ends_ns[layer_of[series->type]] =
            series->time_ns[place.row] + series->duration_ns[place.row];
    }
    for (thread_id i = 0; i < thread_count; i++)
        advance(filter, i, &marks[i], filter->to_ns, split);
}

static struct error *add_waits(const struct profile *profile, const struct query *query,
                               struct split *split)
{
    const struct series *waits = profile_find_series(profile, SERIES_WAITS);
    if (!waits)
        return NULL;
    CLEANUP(filter_deinit) struct sample_filter filter;
    TRY(filter_init(&filter, profile, waits, query));
    filter_weigh_by_time(&filter);
    for (size_t row = filter.first; row < filter.end; row++)
        split->parts_ns[wait_is_ready(waits->kind[row]) ? SPLIT_READY : SPLIT_BLOCKED] +=
            filter_weight(&filter, row);
    return NULL;
}

// Of the hosts that pass.
static uint64_t count_cpus(const struct profile *profile, const struct query *query)
{
    size_t most = query->cpus ? arrlenu(query->cpus) : SIZE_MAX;
    if (!profile->cluster.members)
        return MINIMUM(profile->run.cpu_count, most);
    AUTO_FREE bool *is_uncounted = NULL;
    error_free(cluster_filter_choose_hosts(profile, query, &is_uncounted));
    uint64_t count = 0;
    array_each (member, profile->cluster.members) {
        count += is_uncounted[member->host] ? MINIMUM(member->run.cpu_count, most) : 0;
        is_uncounted[member->host] = false;
    }
    return count;
}

static uint64_t overlap_ns(struct pause pause, struct time_range range)
{
    uint64_t start_ns = MAXIMUM(pause.start_ns, range.from_ns);
    uint64_t end_ns = MINIMUM(pause.end_ns, range.to_ns);
    return end_ns - MINIMUM(end_ns, start_ns);
}

struct pause split_last_pause(const struct profile *profile)
{
    struct pause last = {profile->run.recorded_ns, profile->run.elapsed_ns};
    array_each (pause, profile->pauses)
        last.start_ns += pause->end_ns - pause->start_ns;
    last.start_ns = MINIMUM(last.start_ns, last.end_ns);
    return last;
}

uint64_t split_paused_ns(const struct profile *profile, const struct query *query)
{
    struct time_range range = filter_range(profile, query);
    uint64_t paused_ns = overlap_ns(split_last_pause(profile), range);
    array_each (pause, profile->pauses)
        paused_ns += overlap_ns(*pause, range);
    return paused_ns;
}

uint64_t split_recorded_ns(const struct profile *profile, const struct query *query)
{
    uint64_t range_ns =
        overlap_ns((struct pause){0, profile->run.elapsed_ns}, filter_range(profile, query));
    uint64_t paused_ns = split_paused_ns(profile, query);
    return range_ns - MINIMUM(range_ns, paused_ns);
}

static struct error *add_tracing(const struct profile *profile, const struct query *query,
                                 struct split *split)
{
    // A thread uses no CPU in most of a stop of ptrace, so only wall time has all of it.
    const struct series *wall =
        run_samples_waits(&profile->run) ? profile_find_series(profile, SERIES_WALL) : NULL;
    const struct series *samples = wall ? wall : &profile->series[0];
    CLEANUP(filter_deinit) struct sample_filter filter;
    TRY(filter_init(&filter, profile, samples, query));
    if (wall)
        filter_weigh_by_time(&filter);
    for (size_t row = filter.first; row < filter.end; row++) {
        const struct frame *leaf =
            &profile->frames[profile->nodes[profile->stacks[samples->stack[row]]].frame];
        if (leaf->address == MARKER_TRACING &&
            profile->modules[leaf->module].kind == MODULE_MARKERS)
            split->tracing_ns += filter_weight(&filter, row) * (wall ? 1 : samples->period_ns);
    }
    return NULL;
}

struct error *split_make(const struct profile *profile, const struct query *query,
                         struct split *split)
{
    *split = (struct split){0};
    TRY(events_require(profile, SERIES_RUNS));
    struct query every_kind = *query;
    every_kind.kinds = NULL;
    CLEANUP(filter_deinit) struct sample_filter filter;
    TRY(filter_init(&filter, profile, profile_find_series(profile, SERIES_RUNS), &every_kind));
    sweep(profile, &filter, split);
    TRY(add_waits(profile, &every_kind, split));
    TRY(add_tracing(profile, &every_kind, split));
    for (size_t part = 0; part < SPLIT_PART_COUNT; part++) {
        split->running_ns += part < COUNT_OF(layers) ? split->parts_ns[part] : 0;
        split->life_ns += split->parts_ns[part];
    }
    uint64_t cpus = count_cpus(profile, query);
    split->capacity_ns = MAXIMUM(split->running_ns, split_recorded_ns(profile, query) * cpus);
    return NULL;
}
