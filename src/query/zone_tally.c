#include "query/zone_tally.h"

#include "query/split.h"
#include "query/zone_sweep.h"

// `name` is that of a zone that starts then, or 0.
static bool takes_moment(const struct sample_filter *filter, thread_id thread, uint64_t time_ns,
                         mark_name_id name)
{
    return filter->threads[thread] && time_ns >= filter->from_ns && time_ns < filter->to_ns &&
           zone_cover_has(zone_cover_for(filter->cover, name), thread, time_ns);
}

static uint64_t clip_ns(const struct sample_filter *filter, const struct zone *zone)
{
    return zone_cover_clip_ns(zone_cover_for(filter->cover, zone->name), zone->thread,
                              MAXIMUM(zone->start_ns, filter->from_ns),
                              MINIMUM(zone->start_ns + zone->duration_ns, filter->to_ns));
}

struct zone_tally *zone_tally_names(const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    const struct sample_filter *filter = &analysis->filter;
    size_t name_count = arrlenu(profile->zones.names);
    struct zone_tally *tallies = ALLOCATE(struct zone_tally, name_count);
    AUTO_FREE uint64_t **durations_ns = ALLOCATE(uint64_t *, name_count);
    for (size_t row = 0; row < profile->zones.spans.count; row++) {
        struct zone zone = zone_table_get(&profile->zones.spans, row);
        if (zone.start_ns >= filter->to_ns)
            break;
        if (filter->threads[zone.thread] && !zone.is_recursive)
            tallies[zone.name].total_ns += clip_ns(filter, &zone);
        if (!takes_moment(filter, zone.thread, zone.start_ns, zone.name))
            continue;
        if (zone.is_unfinished)
            tallies[zone.name].unfinished++;
        else
            arrput(durations_ns[zone.name], zone.duration_ns);
    }
    CLEANUP(zone_sweep_deinit) struct zone_sweep sweep;
    zone_sweep_init(&sweep, profile, filter->threads, filter->cover);
    zone_sweep_window(&sweep, filter->from_ns, filter->to_ns, 0);
    for (size_t name = 0; name < name_count; name++) {
        tallies[name].self_ns = sweep.self_ns[name];
        tallies[name].spread = spread_of(durations_ns[name], arrlenu(durations_ns[name]));
        arrfree(durations_ns[name]);
    }
    return tallies;
}

struct zoned_thread {
    bool has_zones;
    uint64_t start_ns; // of its first zone
    uint64_t end_ns;   // of its latest outermost one
    uint64_t zoned_ns;
};

// Goes on from row `next` with the outermost zones that start up to a time. Returns the next row.
static size_t pass_zones(const struct analysis *analysis, size_t next, uint64_t time_ns,
                         struct zoned_thread *threads)
{
    const struct zone_table *spans = &analysis->index->profile->zones.spans;
    for (; next < spans->count; next++) {
        struct zone zone = zone_table_get(spans, next);
        if (zone.start_ns > time_ns)
            break;
        struct zoned_thread *thread = &threads[zone.thread];
        if (zone.depth)
            continue;
        thread->start_ns = MINIMUM(thread->start_ns, zone.start_ns);
        thread->end_ns = zone.start_ns + zone.duration_ns;
        thread->zoned_ns += clip_ns(&analysis->filter, &zone);
    }
    return next;
}

static void add_gaps(const struct analysis *analysis, const struct zoned_thread *thread,
                     struct zone_gaps *gaps)
{
    struct query range = {.from_ns = MAXIMUM(thread->start_ns, analysis->filter.from_ns),
                          .to_ns = MINIMUM(thread->end_ns, analysis->filter.to_ns),
                          .has_end = true};
    uint64_t known_ns = thread->zoned_ns + split_paused_ns(analysis->index->profile, &range);
    gaps->between_ns += range.to_ns - MINIMUM(range.to_ns, range.from_ns + known_ns);
    gaps->zoned_ns += thread->zoned_ns;
}

struct zone_gaps zone_tally_gaps(const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    size_t thread_count = arrlenu(profile->threads);
    struct zone_gaps gaps = {.by_function = ALLOCATE(uint64_t, analysis->index->by_function.count)};
    AUTO_FREE struct zoned_thread *threads = ALLOCATE(struct zoned_thread, thread_count);
    for (size_t row = 0; row < profile->zones.spans.count; row++) {
        struct zone zone = zone_table_get(&profile->zones.spans, row);
        if (!threads[zone.thread].has_zones && analysis->filter.threads[zone.thread])
            threads[zone.thread] = (struct zoned_thread){true, zone.start_ns};
    }
    const struct series *samples = zone_samples(profile);
    size_t next = 0;
    for (size_t row = 0; row < series_count(samples); row++) {
        thread_id thread = samples->thread[row];
        uint64_t time_ns = samples->time_ns[row];
        if (!threads[thread].has_zones || !takes_moment(&analysis->filter, thread, time_ns, 0))
            continue;
        next = pass_zones(analysis, next, time_ns, threads);
        bool is_outside = time_ns >= threads[thread].end_ns;
        gaps.samples += is_outside;
        gaps.zoned_samples += !is_outside;
        gaps.by_function[zone_sampled_function(analysis->index, samples->stack[row])] += is_outside;
    }
    pass_zones(analysis, next, UINT64_MAX, threads);
    for (size_t id = 0; id < thread_count; id++)
        if (threads[id].has_zones)
            add_gaps(analysis, &threads[id], &gaps);
    return gaps;
}

struct value_tally *zone_tally_values(const struct analysis *analysis)
{
    const struct zones *zones = &analysis->index->profile->zones;
    struct value_tally *tallies = ALLOCATE(struct value_tally, arrlenu(zones->names));
    // A sum of doubles may be too large for one.
    AUTO_FREE long double *sums = ALLOCATE(long double, arrlenu(zones->names));
    array_each (value, zones->values) {
        struct value_tally *tally = &tallies[value->name];
        if (!takes_moment(&analysis->filter, value->thread, value->time_ns, 0))
            continue;
        tally->min = tally->count ? MINIMUM(tally->min, value->value) : value->value;
        tally->max = tally->count ? MAXIMUM(tally->max, value->value) : value->value;
        tally->last = value->value;
        sums[value->name] += value->value;
        tally->mean = (double)(sums[value->name] / ++tally->count);
    }
    return tallies;
}
