// Which events of a series a query's filters let through, and how much of each.
#pragma once

#include "model/profile.h"
#include "query/zone_cover.h"

// The end of a range that has none. Sums of a few such times do not overflow.
#define FILTER_NEVER_NS (UINT64_C(1) << 62)

struct time_range {
    uint64_t from_ns;
    uint64_t to_ns; // never before `from_ns`; UINT64_MAX if it has no end
};

// What --from, --to and --run leave of the time axis.
struct time_range filter_range(const struct profile *profile, const struct query *query);

struct sample_filter {
    const struct series *series;
    size_t first; // the rows that start in the time range
    size_t end;
    uint64_t from_ns;
    uint64_t to_ns;
    bool *threads;                  // by thread
    bool *cpus;                     // by CPU number
    bool *kinds;                    // by kind, without SPAN_UNFINISHED; NULL for all
    const struct zone_cover *cover; // the query's
    bool is_timed;
    bool is_weighted;       // by the values of a counted event
    struct series *derived; // owned: `series`, if that was made for this filter; else NULL
};

// Deinit it after an error too.
struct error *filter_init(struct sample_filter *filter, const struct profile *profile,
                          const struct series *series, const struct query *query);
// From now on it weighs spans by their time in the range, and `first` is the first that has any.
void filter_weigh_by_time(struct sample_filter *filter);
// From now on it is of `series`, which it owns: rows that have all passed, each with its weight as
// its value.
void filter_take_derived(struct sample_filter *filter, struct series series);
// Fails if its samples do not say where they ran.
struct error *filter_require_cpus(const struct profile *profile);
// The same for processes and threads.
struct error *filter_require_threads(const struct profile *profile);
void filter_deinit(struct sample_filter *filter);
// Whether any kind that the query names is one of this type.
bool filter_has_kinds(const struct query *query, enum series_type type);

// These are for a row from `first` to before `end`.

// Whatever the zones.
static inline bool filter_admits(const struct sample_filter *filter, size_t row)
{
    const struct series *series = filter->series;
    return (filter->threads[series->thread[row]] & filter->cpus[series->cpu[row]]) &&
           (!filter->kinds || filter->kinds[series->kind[row] % SPAN_UNFINISHED]);
}

// A span must start in the zones.
static inline bool filter_passes(const struct sample_filter *filter, size_t row)
{
    return filter_admits(filter, row) &&
           zone_cover_has(filter->cover, filter->series->thread[row], filter->series->time_ns[row]);
}

// The part of a span that lies in the time range and in the zones.
static inline uint64_t filter_clip_ns(const struct sample_filter *filter, size_t row)
{
    uint64_t start_ns = filter->series->time_ns[row];
    uint64_t end_ns = MINIMUM(start_ns + filter->series->duration_ns[row], filter->to_ns);
    return zone_cover_clip_ns(filter->cover, filter->series->thread[row],
                              MAXIMUM(start_ns, filter->from_ns), end_ns);
}

// 1, nanoseconds, events, or a derived weight; 0 for a row that does not pass.
static inline uint64_t filter_weight(const struct sample_filter *filter, size_t row)
{
    if (filter->derived)
        return filter->derived->value[row];
    if (filter->is_timed)
        return filter_admits(filter, row) ? filter_clip_ns(filter, row) : 0;
    if (filter->is_weighted)
        return filter_passes(filter, row) ? filter->series->value[row] : 0;
    return filter_passes(filter, row);
}
