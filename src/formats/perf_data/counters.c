#include "formats/perf_data/counters.h"

#include <inttypes.h>

#include "capture/events/catalog.h"
#include "store/format.h"

// So that no sum of them overflows.
#define MOST_LOST (UINT64_C(1) << 48)

enum { MISC_LOST_TO_FILTER = 1 << 15 };

static bool is_software(const struct perf_event_attr *attributes, uint64_t config)
{
    return attributes->type == PERF_TYPE_SOFTWARE && attributes->config == config;
}

static struct counting describe(const struct perf_event_attr *attributes)
{
    bool is_time = is_software(attributes, PERF_COUNT_SW_CPU_CLOCK) ||
                   is_software(attributes, PERF_COUNT_SW_TASK_CLOCK);
    bool is_noted = !is_time && (attributes->type == PERF_TYPE_SOFTWARE ||
                                 attributes->type == PERF_TYPE_TRACEPOINT);
    bool is_watched = attributes->type == PERF_TYPE_BREAKPOINT;
    uint64_t period = attributes->freq ? 0 : attributes->sample_period;
    return (struct counting){
        .basis = period == 1 && (is_noted || is_watched) ? COUNTING_EXACT : COUNTING_SAMPLED,
        .precision = is_noted     ? PRECISION_AT_EVENT
                     : is_watched ? PRECISION_AFTER_EVENT
                                  : (enum counting_precision)attributes->precise_ip,
        .is_time = is_time,
        .is_user_only = attributes->exclude_kernel,
        .period = period,
        .frequency_hz = attributes->freq ? attributes->sample_freq : 0,
    };
}

static char *name_of(const struct described_event *event)
{
    const struct perf_event_attr *attributes = &event->attributes;
    const char *name = event->name ? event->name : event_generic_name(attributes);
    return name
               ? memory_copy_string(name)
               : memory_format("%u/0x%" PRIx64 "/", attributes->type, (uint64_t)attributes->config);
}

void counters_init(struct counters *counters, const struct description *description,
                   struct profile *profile)
{
    size_t count = arrlenu(description->events);
    *counters = (struct counters){description, profile, ALLOCATE(struct event_counter, count)};
    CLEANUP(intern_deinit) struct intern_table names = {0};
    for (size_t i = 0; i < count; i++) {
        const struct perf_event_attr *attributes = &description->events[i].attributes;
        if (is_software(attributes, PERF_COUNT_SW_DUMMY) && (profile->series || i + 1 < count))
            continue;
        AUTO_FREE char *name = name_of(&description->events[i]);
        if (intern_find(&names, name))
            memory_replace_string(&name, memory_format("%s#%zu", name, i + 1));
        intern_string(&names, name);
        counters->by_event[i].series = profile_add_counted(profile, name, describe(attributes));
        profile->run.sees_kernel |= !attributes->exclude_kernel;
    }
}

void counters_deinit(struct counters *counters)
{
    free(counters->by_event);
    map_deinit(&counters->last_counts);
    map_deinit(&counters->throttled_ns);
}

static struct event_counter *counter_of(const struct counters *counters,
                                        const struct record_source *source)
{
    return &counters->by_event[source - counters->description->sources.items];
}

struct series *counters_series(const struct counters *counters, const struct record_source *source)
{
    size_t row = source ? counter_of(counters, source)->series : 0;
    return row ? &counters->profile->series[row] : NULL;
}

static bool add_row(struct counters *counters, struct series *series,
                    const struct record_identity *identity, struct span_row row)
{
    if (row.value >= COUNTING_MOST_EVENTS - series->weight || identity->time_ns >= STORE_LATEST_NS)
        return false;
    counters->first_ns = counters->first_ns ? counters->first_ns : identity->time_ns;
    counters->last_ns = MAXIMUM(counters->last_ns, identity->time_ns);
    series_add_weighted(series, counters->last_ns - counters->first_ns, row.stack, row.thread,
                        (uint16_t)identity->cpu, row.value);
    return true;
}

bool counters_add_sample(struct counters *counters, const struct record_source *source,
                         const struct record_sample *sample, stack_id stack, thread_id thread)
{
    struct span_row row = {.value = MAXIMUM(sample->period, 1U), .stack = stack, .thread = thread};
    if (!sample->counts.size)
        return add_row(counters, counters_series(counters, source), &sample->identity, row);
    // The leader of a group has read the running totals of all its members.
    const struct record_sources *sources = &counters->description->sources;
    bool is_by_thread = counters->description->events[source - sources->items].attributes.inherit;
    struct record_count count;
    for (size_t i = 0; record_count(sample, &source->format, i, &count); i++) {
        struct series *series =
            counters_series(counters, i ? record_sources_find(sources, count.id) : source);
        uint64_t key = count.id ^ (is_by_thread ? map_pair(sample->identity.tid, 0) : 0);
        uint64_t last = map_get(&counters->last_counts, key);
        row.value = count.value - MINIMUM(count.value, last);
        if (!series || !row.value)
            continue;
        map_put(&counters->last_counts, key, count.value);
        if (!add_row(counters, series, &sample->identity, row))
            return false;
    }
    return true;
}

static void add_lost(uint64_t *sum, uint64_t count)
{
    *sum = MINIMUM(*sum + MINIMUM(count, MOST_LOST), MOST_LOST);
}

static void add_throttle(struct counters *counters, const struct record_source *source,
                         struct reader *body, bool is_start)
{
    bool is_swapped = source->format.is_swapped;
    uint64_t time_ns = record_u64(body, is_swapped);
    reader_u64(body);
    uint64_t stream_id = record_u64(body, is_swapped);
    uint64_t since_ns = map_take(&counters->throttled_ns, stream_id);
    struct run *run = &counters->profile->run;
    struct series *series = counters_series(counters, source);
    if (!is_start && since_ns && since_ns < time_ns)
        run->throttled_ns += time_ns - since_ns;
    if (is_start && time_ns)
        map_put(&counters->throttled_ns, stream_id, time_ns);
    run->throttles += is_start;
    if (series)
        series->counting.throttles += is_start;
}

void counters_add_record(struct counters *counters, const struct record_source *source,
                         struct bytes record)
{
    bool is_swapped = source->format.is_swapped;
    struct perf_event_header header = record_header(record, is_swapped);
    struct event_counter *counter = counter_of(counters, source);
    struct reader body = record_body(record);
    if (header.type == PERF_RECORD_LOST)
        add_lost(&counter->overflowed, record_lost_count(record, is_swapped));
    else if (header.type == PERF_RECORD_LOST_SAMPLES && !(header.misc & MISC_LOST_TO_FILTER))
        add_lost(record_identity(record, &source->format).time_ns ? &counter->dropped
                                                                  : &counter->reported,
                 record_u64(&body, is_swapped));
    else if (header.type == PERF_RECORD_THROTTLE || header.type == PERF_RECORD_UNTHROTTLE)
        add_throttle(counters, source, &body, header.type == PERF_RECORD_THROTTLE);
}

void counters_finish(struct counters *counters)
{
    struct profile *profile = counters->profile;
    size_t count = arrlenu(counters->description->events);
    // A record of an overflow names whichever event wrote next, and the last overflow has none. So
    // what perf read at the end is better, where it did.
    uint64_t overflowed = 0, reported = 0;
    for (size_t i = 0; i < count; i++) {
        overflowed += counters->by_event[i].overflowed;
        reported += counters->by_event[i].reported;
    }
    for (size_t i = 0; i < count; i++) {
        const struct event_counter *counter = &counters->by_event[i];
        uint64_t lost =
            counter->dropped + (reported >= overflowed ? counter->reported : counter->overflowed);
        profile->run.lost += lost;
        if (counter->series) {
            profile->series[counter->series].counting.lost = lost;
            profile->series[counter->series].counting.dropped = counter->dropped;
        }
    }
    // Ranges leave their end out, and the last sample is to be in.
    if (counters->last_ns > counters->first_ns)
        profile->run.elapsed_ns = profile->run.recorded_ns =
            counters->last_ns - counters->first_ns + 1;
}
