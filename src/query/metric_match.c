#include "query/metric_match.h"

#include <ctype.h>
#include <math.h>

static const struct series *series_of(const struct gauge *gauge)
{
    return &gauge->profile->series[gauge->metric.series];
}

bool gauge_is_cpu_time(const struct gauge *gauge)
{
    const struct series *series = series_of(gauge);
    return gauge->metric.ns_per_unit &&
           (series->type == SERIES_SAMPLES || series == profile_find_clock(gauge->profile));
}

// `events` are the periods of a perf script text that names no event.
bool gauge_is_untold(const struct gauge *gauge)
{
    const struct counting *counting = gauge->metric.counting;
    return counting &&
           (counting->unit == COUNTING_UNTOLD ||
            (gauge->metric.unit == METRIC_COUNT && !strcmp(gauge->metric.name, "events")));
}

bool metric_counts_samples(const struct metric *metric)
{
    return metric->unit == METRIC_COUNT && strcmp(metric->noun, "sample") == 0;
}

// Sums of samples that each weigh one period are all multiples of it. A few round numbers may be
// so by chance.
double metric_period_of_sums(const struct series *sums)
{
    enum { FEWEST_ROWS = 8, LEAST_PERIOD = 1001 };
    if (sums->counting.period)
        return (double)sums->counting.period;
    uint64_t divisor = 0;
    array_each (value, sums->value) {
        for (uint64_t rest = *value; rest;) {
            uint64_t next = divisor % rest;
            divisor = rest;
            rest = next;
        }
    }
    return arrlenu(sums->value) >= FEWEST_ROWS && divisor >= LEAST_PERIOD ? (double)divisor : 1;
}

double gauge_sample_weight(const struct gauge *gauge)
{
    const struct counting *counting = gauge->metric.counting;
    if (metric_counts_samples(&gauge->metric))
        return 1;
    if (!counting || counting->basis != COUNTING_SUMMED || counting->unit == COUNTING_BYTES ||
        counting->unit == COUNTING_OTHER_NS)
        return 0;
    double period = metric_period_of_sums(series_of(gauge));
    return period > 1 ? period : 0;
}

// Of samples or a counted event.
static double total_of(const struct gauge *gauge)
{
    const struct series *series = series_of(gauge);
    return (double)(gauge->metric.counting ? series->weight
                                           : series_count(series) * gauge->metric.per_event);
}

double gauge_period_ns(const struct gauge *gauge)
{
    const struct series *series = series_of(gauge), *clock = profile_find_clock(gauge->profile);
    if (series->type == SERIES_SAMPLES)
        return (double)series->period_ns;
    bool is_of_clock = clock == series || (clock && strcmp(series->name, "samples") == 0);
    return is_of_clock && total_of(gauge) > 0
               ? (double)clock->weight * gauge_sample_weight(gauge) / total_of(gauge)
               : 0;
}

// Some formats allow no punctuation in a name but `_`.
static bool is_spelled_alike(const char *a, const char *b)
{
    for (; a && b && *a && *b; a++, b++)
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b) &&
            !(ispunct((unsigned char)*a) && ispunct((unsigned char)*b)))
            return false;
    return a && b && !*a && !*b;
}

static const char *spelling_of(const struct gauge *gauge)
{
    return gauge->metric.counting ? series_of(gauge)->spelling : NULL;
}

static bool are_namesakes(const struct gauge *a, const struct gauge *b)
{
    return is_spelled_alike(a->metric.name, b->metric.name) ||
           is_spelled_alike(spelling_of(a), b->metric.name) ||
           is_spelled_alike(a->metric.name, spelling_of(b));
}

bool gauges_agree(const struct gauge *a, const struct gauge *b)
{
    if (gauge_is_untold(a) || gauge_is_untold(b) || (gauge_is_cpu_time(a) && gauge_is_cpu_time(b)))
        return true;
    if (metric_counts_samples(&a->metric) || metric_counts_samples(&b->metric))
        return gauge_sample_weight(a) > 0 && gauge_sample_weight(b) > 0;
    return a->metric.unit == b->metric.unit && are_namesakes(a, b);
}

// The `samples` of a file of sums are only its rows.
static bool is_comparable(const struct gauge *gauge)
{
    return gauge->metric.counting || gauge->metric.blocks ||
           series_of(gauge)->type != SERIES_COUNTED ||
           !counting_has_sums(&series_of(gauge)->counting);
}

// A `name` of NULL finds the default.
static bool find(const struct profile *profile, const char *name, struct gauge *gauge)
{
    AUTO_FREE char *copy = name ? memory_copy_string(name) : NULL;
    *gauge = (struct gauge){profile};
    struct error *error = metric_find(profile, &(struct query){.metric = copy}, &gauge->metric);
    error_free(error);
    return !error && is_comparable(gauge);
}

// The name of the profile's metric that agrees with `model`, or NULL. A namesake comes first.
static const char *find_like(const struct profile *profile, const struct gauge *model)
{
    AUTO_ARRAY struct metric *metrics = metric_list(profile);
    const char *like = NULL;
    array_each (metric, metrics) {
        struct gauge gauge = {profile, *metric};
        if (!is_comparable(&gauge) || !gauges_agree(model, &gauge))
            continue;
        if (are_namesakes(model, &gauge))
            return metric->name;
        like = like ? like : metric->name;
    }
    return like;
}

struct pool {
    const struct profile *const *profiles;
    size_t count;
    const char **names;
};

static void take_named(struct pool pool, const char *name)
{
    struct gauge model, own;
    bool has_model = false;
    for (size_t i = 0; i < pool.count && !has_model; i++)
        has_model = find(pool.profiles[i], name, &model);
    for (size_t i = 0; i < pool.count; i++) {
        bool needs_like = has_model && !find(pool.profiles[i], name, &own);
        const char *like = needs_like ? find_like(pool.profiles[i], &model) : NULL;
        pool.names[i] = like ? like : name;
    }
}

static bool take_clocks(struct pool pool)
{
    for (size_t i = 0; i < pool.count; i++) {
        const struct series *clock = profile_find_clock(pool.profiles[i]);
        if (!clock)
            return false;
        pool.names[i] = clock->type == SERIES_SAMPLES ? "samples" : clock->name;
    }
    return true;
}

static bool take_like(struct pool pool, const struct gauge *model)
{
    bool is_of_cpu = gauge_is_cpu_time(model) || metric_counts_samples(&model->metric);
    if (is_of_cpu && take_clocks(pool))
        return true;
    for (size_t i = 0; i < pool.count; i++) {
        pool.names[i] = find_like(pool.profiles[i], model);
        if (!pool.names[i])
            return false;
    }
    return true;
}

// Tools fold samples either by their number or by their periods. Those lie thousands of times
// apart, so the size of the weights tells which.
static const char *guess_meaning(const struct gauge *untold, const struct gauge *told)
{
    struct gauge other;
    bool counts = metric_counts_samples(&told->metric);
    if ((!counts && !told->metric.counting) ||
        !find(told->profile, counts ? "cpu-ns" : "samples", &other))
        return told->metric.name;
    double middle = sqrt(total_of(told) * total_of(&other));
    bool is_other = counts ? total_of(untold) > middle
                           : total_of(untold) < middle && total_of(told) > 1000 * total_of(&other);
    return is_other ? other.metric.name : told->metric.name;
}

static bool take_for_untold(struct pool pool)
{
    struct gauge untold = {0}, told = {0}, gauge;
    for (size_t i = pool.count; i-- > 0;)
        if (find(pool.profiles[i], NULL, &gauge))
            *(gauge_is_untold(&gauge) ? &untold : &told) = gauge;
    if (!untold.profile || !told.profile)
        return false;
    take_named(pool, guess_meaning(&untold, &told));
    return true;
}

static bool take_first_in_common(struct pool pool)
{
    AUTO_ARRAY struct metric *metrics = metric_list(pool.profiles[0]);
    array_each (metric, metrics) {
        struct gauge model = {pool.profiles[0], *metric};
        if (is_comparable(&model) && take_like(pool, &model))
            return true;
    }
    return false;
}

void metric_match(const struct profile *const *profiles, size_t count, const struct query *query,
                  const char **names)
{
    struct pool pool = {profiles, count, names};
    if (query->metric)
        take_named(pool, query->metric);
    else if (query->kinds || !(take_for_untold(pool) || take_first_in_common(pool)))
        for (size_t i = 0; i < count; i++)
            names[i] = NULL;
}
