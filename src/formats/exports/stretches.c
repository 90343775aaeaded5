#include "formats/exports/stretches.h"

#include "base/clock.h"

const char *stretches_caveat(const struct excerpt *excerpt)
{
    const struct analysis *analysis = excerpt->analysis;
    if (!excerpt->has_times)
        return "widths are shares, and the order is not that of time";
    return analysis->filter.series->duration_ns || analysis->metric.ns_per_unit
               ? NULL
               : "each sample is drawn up to the next, whatever it weighs";
}

uint64_t stretches_shared_ns(const struct excerpt *excerpt)
{
    const struct analysis *analysis = excerpt->analysis;
    if (excerpt->to_ns > excerpt->from_ns)
        return excerpt->to_ns - excerpt->from_ns;
    unsigned __int128 time_ns = (unsigned __int128)analysis->total * analysis->metric.ns_per_unit;
    return time_ns && time_ns < FILTER_NEVER_NS ? (uint64_t)time_ns : NS_PER_SECOND;
}

static struct stretch place_share(const struct stretch_walk *walk, uint64_t weight)
{
    const struct excerpt *excerpt = walk->excerpt;
    unsigned __int128 end =
        (unsigned __int128)(walk->weight + weight) * stretches_shared_ns(excerpt);
    return (struct stretch){MAXIMUM(walk->end_ns, excerpt->from_ns),
                            excerpt->from_ns + (uint64_t)(end / excerpt->analysis->total)};
}

// It is as long as the time that it stands for. Timers jitter, so it gives way by up to its length
// to join the one before.
static struct stretch place_sample(const struct stretch_walk *walk, uint64_t time_ns,
                                   uint64_t length_ns)
{
    uint64_t start_ns = MAXIMUM(time_ns - MINIMUM(time_ns, length_ns / 2), walk->excerpt->from_ns);
    if (walk->next && start_ns < walk->end_ns + length_ns / 2)
        start_ns = walk->end_ns;
    return (struct stretch){start_ns,
                            MAXIMUM(start_ns, MINIMUM(start_ns, time_ns + length_ns) + length_ns)};
}

// Up to the next, but not across a lull.
static struct stretch place_event(const struct stretch_walk *walk, const uint32_t *rows)
{
    const uint64_t *times_ns = walk->excerpt->analysis->filter.series->time_ns;
    uint64_t spacing_ns = (times_ns[arrlast(rows)] - times_ns[rows[0]]) / arrlenu(rows);
    uint64_t start_ns = times_ns[rows[walk->next]];
    uint64_t end_ns = start_ns + MAXIMUM(2 * spacing_ns, 1000U);
    if (walk->next + 1 < arrlenu(rows))
        end_ns = MINIMUM(end_ns, times_ns[rows[walk->next + 1]]);
    return (struct stretch){start_ns, end_ns};
}

static struct stretch place(const struct stretch_walk *walk, const uint32_t *rows, uint64_t weight)
{
    const struct analysis *analysis = walk->excerpt->analysis;
    const struct sample_filter *filter = &analysis->filter;
    uint64_t time_ns = filter->series->time_ns[rows[walk->next]];
    if (!walk->excerpt->has_times)
        return place_share(walk, weight);
    if (filter->series->duration_ns) {
        uint64_t end_ns = time_ns + filter->series->duration_ns[rows[walk->next]];
        uint64_t start_ns = MAXIMUM(MAXIMUM(time_ns, filter->from_ns), walk->end_ns);
        return (struct stretch){start_ns, MAXIMUM(start_ns, MINIMUM(end_ns, filter->to_ns))};
    }
    return analysis->metric.ns_per_unit
               ? place_sample(walk, time_ns, weight * analysis->metric.ns_per_unit)
               : place_event(walk, rows);
}

bool stretch_walk_next(struct stretch_walk *walk, struct stretch *stretch)
{
    const uint32_t *rows = walk->excerpt->threads[walk->thread].weighed;
    if (walk->next == arrlenu(rows))
        return false;
    uint64_t weight = analysis_weight(walk->excerpt->analysis, rows[walk->next]);
    *stretch = place(walk, rows, weight);
    stretch->weight = weight;
    stretch->row = rows[walk->next++];
    walk->end_ns = stretch->end_ns;
    walk->weight += weight;
    return true;
}
