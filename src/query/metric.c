#include "query/metric.h"

#include <strings.h>

#include "base/quantity.h"
#include "base/suggest.h"
#include "query/events.h"
#include "query/metric_names.h"

static const struct span_metric {
    const char *name;
    const char *title;
    enum series_type type;
    const char *noun;
} span_metrics[] = {
    {"wall-ns", "Wall time", SERIES_WALL},
    {"syscall-ns", "System call time", SERIES_SYSCALLS},
    {"syscalls", "System calls", SERIES_SYSCALLS, "system call"},
    {"faults", "Page faults", SERIES_FAULTS, "page fault"},
    {"fault-ns", "Page fault time", SERIES_FAULTS},
    {"page-outs", "Page-outs", SERIES_PAGE_OUTS, "page-out"},
};

#define BYTES_OF(set) "byte", .per_event = 1, .unit = METRIC_BYTES, .blocks = (set)
#define COUNT_IN(set, noun) noun, .per_event = 1, .unit = METRIC_COUNT, .blocks = (set)

static const struct metric block_metrics[] = {
    {"alloc-bytes", "Bytes allocated", BYTES_OF(BLOCKS_ALLOCATED)},
    {"allocs", "Allocations", COUNT_IN(BLOCKS_ALLOCATED, "allocation")},
    {"peak-bytes", "Bytes live at the peak", BYTES_OF(BLOCKS_AT_PEAK)},
    {"leaked-bytes", "Bytes never freed", BYTES_OF(BLOCKS_LEAKED)},
    {"short-lived", "Allocations freed within 1 ms",
     COUNT_IN(BLOCKS_SHORT_LIVED, "short-lived allocation")},
    {"live-bytes", "Bytes allocated and still live", BYTES_OF(BLOCKS_LIVE)},
    {"frees", "Frees", COUNT_IN(BLOCKS_FREED, "free")},
};

static const struct metric_name samples_name = {"samples", "Samples"},
                                cpu_time_name = {"cpu-ns", "CPU time"};

struct metric_name *metric_names(void)
{
    struct metric_name *names = NULL;
    arrput(names, samples_name);
    arrput(names, cpu_time_name);
    for (size_t i = 0; i < COUNT_OF(span_metrics); i++)
        arrput(names, ((struct metric_name){span_metrics[i].name, span_metrics[i].title}));
    for (size_t i = 0; i < COUNT_OF(block_metrics); i++)
        arrput(names, ((struct metric_name){block_metrics[i].name, block_metrics[i].title}));
    return names;
}

const char *metric_unit_name(enum metric_unit unit)
{
    static const char *const names[] = {
        [METRIC_COUNT] = "count", [METRIC_NS] = "ns", [METRIC_BYTES] = "bytes"};
    return names[unit];
}

const struct metric *metric_of_blocks(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(block_metrics); i++)
        if (strcasecmp(name, block_metrics[i].name) == 0)
            return &block_metrics[i];
    return NULL;
}

static void add_span_metric(const struct profile *profile, const struct span_metric *row,
                            struct metric **metrics)
{
    const struct series *series = profile_find_series(profile, row->type);
    if (series)
        arrput(*metrics, ((struct metric){row->name, row->title, row->noun,
                                          (size_t)(series - profile->series), 1, !row->noun,
                                          row->noun ? METRIC_COUNT : METRIC_NS}));
}

struct metric metric_of_counted(const struct profile *profile, const struct series *series)
{
    static const char *const nouns[] = {[COUNTING_EVENTS] = "event",
                                        [COUNTING_SAMPLES] = "sample",
                                        [COUNTING_UNTOLD] = "unit",
                                        [COUNTING_BYTES] = "byte"};
    bool is_time = series->counting.is_time;
    enum counting_unit unit = series->counting.unit;
    return (struct metric){series->name,
                           series->name,
                           is_time ? NULL : nouns[unit],
                           (size_t)(series - profile->series),
                           1,
                           is_time,
                           is_time                  ? METRIC_NS
                           : unit == COUNTING_BYTES ? METRIC_BYTES
                                                    : METRIC_COUNT,
                           .counting = &series->counting};
}

static void add_counted_metrics(const struct profile *profile, struct metric **metrics)
{
    const struct series *leading = profile_leading_samples(profile);
    // The first is the default, and an event without samples makes a poor one.
    if (leading->type == SERIES_COUNTED)
        arrput(*metrics, metric_of_counted(profile, leading));
    counted_each (series, profile)
        if (series != leading)
            arrput(*metrics, metric_of_counted(profile, series));
    if (leading->type == SERIES_COUNTED && !leading->counting.is_of_spans &&
        !profile_find_counted(profile, "samples"))
        arrput(*metrics, ((struct metric){"samples", "Samples of the first event", "sample",
                                          (size_t)(leading - profile->series), 1}));
}

struct metric *metric_list(const struct profile *profile)
{
    struct metric *metrics = NULL;
    for (size_t i = 0; profile->heaps && i < COUNT_OF(block_metrics); i++)
        arrput(metrics, block_metrics[i]);
    if (profile->heaps || !profile->series)
        return metrics;
    add_counted_metrics(profile, &metrics);
    uint64_t period_ns = profile->series[0].period_ns;
    if (!period_ns)
        return metrics;
    add_span_metric(profile, span_metrics, &metrics);
    arrput(metrics,
           ((struct metric){samples_name.name, samples_name.title, "sample", 0, 1, period_ns}));
    arrput(metrics, ((struct metric){cpu_time_name.name, cpu_time_name.title, "sample", 0,
                                     period_ns, 1, METRIC_NS}));
    for (size_t i = 1; i < COUNT_OF(span_metrics); i++)
        add_span_metric(profile, &span_metrics[i], &metrics);
    for (size_t i = 0; i < arrlenu(profile->series); i++) {
        const struct series *series = &profile->series[i];
        if (series->type == SERIES_SAMPLES)
            arrput(metrics, ((struct metric){series->name, series->name, "sample", i, 1,
                                             series->period_ns}));
    }
    return metrics;
}

static size_t choose_by_kinds(const struct profile *profile, const struct query *query,
                              const struct metric *metrics)
{
    for (size_t i = 0; i < arrlenu(metrics); i++)
        if (filter_has_kinds(query, profile->series[metrics[i].series].type))
            return i;
    return 0;
}

// For a metric that another preset records, says which.
static struct error *check_recorded(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(span_metrics); i++)
        if (strcasecmp(name, span_metrics[i].name) == 0)
            TRY(events_require(profile, span_metrics[i].type));
    if (metric_of_blocks(name))
        TRY(blocks_require(profile));
    if (strcasecmp(name, "samples") == 0 || strcasecmp(name, "cpu-ns") == 0)
        TRY(events_require(profile, SERIES_SAMPLES));
    const struct series *counted = profile_find_series(profile, SERIES_COUNTED);
    if (counted && !profile_samples_time(profile) && strcasecmp(name, "cpu-ns") == 0)
        return error_advise(error_new("the recording holds no time samples"),
                            "Use one of its events, such as `--metric %s`.", counted->name);
    return NULL;
}

// Without time samples, a clock among the events answers for `cpu-ns`.
static const struct series *find_counted(const struct profile *profile, const char *name)
{
    const struct series *clock = profile_find_clock(profile);
    if (clock && clock->type == SERIES_COUNTED && strcasecmp(name, "cpu-ns") == 0)
        return clock;
    return profile_find_counted(profile, name);
}

struct error *metric_find(const struct profile *profile, const struct query *query,
                          struct metric *metric)
{
    AUTO_ARRAY struct metric *metrics = metric_list(profile);
    if (!metrics)
        return error_advise(error_new("the recording holds no events"), "Record again.");
    size_t choice = choose_by_kinds(profile, query, metrics);
    if (query->heap)
        TRY(blocks_require(profile));
    const struct series *counted = query->metric ? find_counted(profile, query->metric) : NULL;
    if (counted) {
        *metric = metric_of_counted(profile, counted);
        return NULL;
    }
    if (query->metric) {
        TRY(check_recorded(profile, query->metric));
        TRY(suggest_choose("recorded metric", query->metric, metrics, arrlenu(metrics),
                           sizeof *metrics, &choice));
    }
    *metric = metrics[choice];
    return NULL;
}

struct error *metric_choose_blocks(const struct metric *metric, const struct profile *profile,
                                   const struct query *query, struct block_choice *choice)
{
    const struct heap *heap;
    *choice = (struct block_choice){0};
    TRY(blocks_find_heap(profile, query, &heap));
    TRY(blocks_init(choice, profile, heap, query));
    blocks_choose(choice, metric->blocks);
    return NULL;
}

static struct error *derive_origins(const struct metric *metric, const struct profile *profile,
                                    const struct query *query, struct sample_filter *filter)
{
    CLEANUP(blocks_deinit) struct block_choice choice;
    TRY(metric_choose_blocks(metric, profile, query, &choice));
    AUTO_FREE struct block_sum *sums = blocks_sum(&choice);
    uint64_t time_ns = metric->blocks == BLOCKS_AT_PEAK ? choice.moment_ns : choice.from_ns;
    struct series series = {.type = SERIES_ORIGINS};
    for (origin_id id = 1; id < arrlenu(profile->origins); id++) {
        const struct origin *origin = &profile->origins[id];
        if (!sums[id].count)
            continue;
        series_add(&series, time_ns, origin->stack, origin->thread, origin->cpu);
        arrput(series.value, metric_weigh(metric, sums[id]));
    }
    filter_take_derived(filter, series);
    return NULL;
}

struct error *metric_filter(const struct metric *metric, const struct profile *profile,
                            const struct query *query, struct sample_filter *filter)
{
    TRY(filter_init(filter, profile, &profile->series[metric->series], query));
    if (metric->blocks)
        return derive_origins(metric, profile, query, filter);
    filter->is_weighted = metric->counting;
    if (metric->counting ? metric->counting->is_of_spans : !metric->noun)
        filter_weigh_by_time(filter);
    return NULL;
}

char *metric_describe(const struct metric *metric, uint64_t weight)
{
    if (metric->unit == METRIC_BYTES)
        return memory_copy_string(quantity_bytes(weight).text);
    if (metric->counting && metric->counting->unit == COUNTING_UNTOLD)
        return memory_format("a weight of %s", quantity_count(weight).text);
    if (metric->counting && metric->counting->unit == COUNTING_EVENTS && metric->noun)
        return memory_format("%s %s", quantity_count(weight).text, metric->name);
    if (metric->is_estimate)
        weight = quantity_round(weight);
    return memory_copy_string(metric->noun
                                  ? quantity_of(weight / metric->per_event, metric->noun).text
                                  : quantity_duration(weight).text);
}
