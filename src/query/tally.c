#include "query/tally.h"

#include "model/syscalls.h"
#include "query/events.h"

static struct error *begin(const struct profile *profile, enum series_type type,
                           const struct query *query, struct sample_filter *filter)
{
    TRY(events_require(profile, type));
    TRY(filter_init(filter, profile, profile_find_series(profile, type), query));
    filter_weigh_by_time(filter);
    return NULL;
}

// Returns whether the span counts. Until take_mean(), the mean is a sum.
static bool add_span(const struct sample_filter *filter, size_t row, struct span_tally *tally)
{
    if (!filter_admits(filter, row))
        return false;
    tally->total_ns += filter_clip_ns(filter, row);
    if (filter->series->time_ns[row] < filter->from_ns || !filter_passes(filter, row))
        return false;
    uint64_t duration_ns = filter->series->duration_ns[row];
    tally->shortest_ns = tally->count++ ? MINIMUM(tally->shortest_ns, duration_ns) : duration_ns;
    tally->longest_ns = MAXIMUM(tally->longest_ns, duration_ns);
    tally->mean_ns += duration_ns;
    return true;
}

static void take_mean(struct span_tally *tally, uint64_t untimed)
{
    tally->mean_ns /= MAXIMUM(tally->count - untimed, 1U);
}

struct error *tally_kinds(const struct analysis *analysis, enum series_type type,
                          struct kind_tally **tallies)
{
    *tallies = ALLOCATE(struct kind_tally, SPAN_UNFINISHED);
    CLEANUP(filter_deinit) struct sample_filter filter = {0};
    TRY(begin(analysis->index->profile, type, analysis->query, &filter));
    for (size_t row = filter.first; row < filter.end; row++) {
        uint16_t kind = filter.series->kind[row];
        struct kind_tally *tally = &(*tallies)[kind % SPAN_UNFINISHED];
        if (!call_table_keeps(analysis->calls, filter.series->stack[row]) ||
            !add_span(&filter, row, &tally->spans))
            continue;
        if (kind & SPAN_UNFINISHED)
            tally->unfinished++;
        else if (type == SERIES_SYSCALLS)
            tally->errors += syscall_has_failed(filter.series->value[row]);
    }
    // An unfinished fault has no duration at all.
    for (struct kind_tally *tally = *tallies; tally < *tallies + SPAN_UNFINISHED; tally++)
        take_mean(&tally->spans, type == SERIES_FAULTS ? tally->unfinished : 0);
    return NULL;
}

static struct error *add_waits(const struct profile *profile, const struct query *query,
                               struct thread_tally *tallies)
{
    CLEANUP(filter_deinit) struct sample_filter filter = {0};
    TRY(begin(profile, SERIES_WAITS, query, &filter));
    for (size_t row = filter.first; row < filter.end; row++) {
        struct thread_tally *tally = &tallies[filter.series->thread[row]];
        uint64_t time_ns = filter_weight(&filter, row);
        if (wait_is_ready(filter.series->kind[row])) {
            tally->ready_ns += time_ns;
            tally->longest_ready_ns = MAXIMUM(tally->longest_ready_ns, time_ns);
        } else {
            tally->blocked_ns += time_ns;
        }
    }
    return NULL;
}

struct error *tally_threads(const struct profile *profile, const struct query *query,
                            struct thread_tally **tallies)
{
    *tallies = ALLOCATE(struct thread_tally, arrlenu(profile->threads));
    CLEANUP(filter_deinit) struct sample_filter filter = {0};
    TRY(begin(profile, SERIES_RUNS, query, &filter));
    for (size_t row = filter.first; row < filter.end; row++) {
        struct thread_tally *tally = &(*tallies)[filter.series->thread[row]];
        if (!add_span(&filter, row, &tally->runs))
            continue;
        unsigned end = filter.series->kind[row] % SPAN_UNFINISHED;
        tally->ends[end < RUN_END_COUNT ? end : RUN_END_UNKNOWN]++;
        uint64_t priority = filter.series->value[row];
        tally->priority_changed |= priority && tally->priority && priority != tally->priority;
        tally->priority = priority ? priority : tally->priority;
    }
    for (size_t thread = 0; thread < arrlenu(profile->threads); thread++)
        take_mean(&(*tallies)[thread].runs, 0);
    return profile_find_series(profile, SERIES_WAITS) ? add_waits(profile, query, *tallies) : NULL;
}
