#include "query/steadiness.h"

#include <math.h>

#include "base/clock.h"
#include "query/change.h"

// A disturbance is named only if chance would hardly give it, and it is large enough to matter.
#define RISK 0.01
#define LEAST_EXCESS 0.05
#define LEAST_DRIFT 0.03
#define LEAST_QUEUED_SHARE 0.05
#define LEAST_STOLEN_SHARE 0.01
// The kernel counts it in steps of 10 ms.
#define LEAST_STOLEN_NS (30 * NS_PER_MS)
// Standard deviations, as the median distance from the median tells them.
#define OUTLIER_DEVIATIONS 5
#define DEVIATIONS_IN_MEDIAN_DISTANCE 0.6745

enum { FEWEST_FOR_VERDICT = 3, FEWEST_FOR_PATTERNS = 5 };

struct run_spread steadiness_spread(const double *values, size_t count)
{
    struct run_spread spread = {statistics_moments(values, count), .min = values[0], values[0]};
    spread.margin = statistics_margin(spread.moments, CHANGE_USUAL_RISK);
    for (size_t i = 1; i < count; i++) {
        spread.min = fmin(spread.min, values[i]);
        spread.max = fmax(spread.max, values[i]);
    }
    return spread;
}

static double find_resolution(double variation, size_t count)
{
    if (count < 2)
        return INFINITY;
    return statistics_t_limit(CHANGE_USUAL_RISK, 2 * ((double)count - 1)) * variation *
           sqrt(2 / (double)count);
}

static size_t count_needed_runs(double variation, size_t count)
{
    size_t needed = MAXIMUM(count, (size_t)FEWEST_FOR_VERDICT);
    while (needed < REPEATS_MAX_COUNT &&
           find_resolution(variation, needed) > STEADINESS_WANTED_RESOLUTION)
        needed += 1 + needed / 10;
    return MINIMUM(needed, (size_t)REPEATS_MAX_COUNT);
}

// It must lie beyond where the others would put one more run, and be the slowest.
static double find_cold_excess(const double *times, size_t count)
{
    struct run_spread rest = steadiness_spread(times + 1, count - 1);
    double reach = statistics_t_limit(RISK, (double)count - 2) *
                   sqrt(rest.moments.variance * (1 + 1 / ((double)count - 1)));
    double excess = times[0] - rest.moments.mean;
    bool is_cold = times[0] > rest.max && excess > fmax(reach, LEAST_EXCESS * rest.moments.mean);
    return is_cold && rest.moments.mean > 0 ? excess / rest.moments.mean : 0;
}

static double find_drift(const double *times, size_t count)
{
    AUTO_FREE double *numbers = ALLOCATE(double, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (double)i;
    struct fitted_line line = statistics_fit_line(numbers, times, count);
    double drift = line.intercept > 0 ? line.slope * ((double)count - 1) / line.intercept : 0;
    bool is_real =
        fabs(line.slope) > statistics_t_limit(RISK, (double)count - 2) * line.slope_error;
    return is_real && fabs(drift) >= LEAST_DRIFT ? drift : 0;
}

static void find_outliers(struct steadiness *steadiness, const double *times, size_t first,
                          size_t count)
{
    double median = statistics_median(times, count);
    AUTO_FREE double *distances = ALLOCATE(double, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(times[i] - median);
    double deviation = statistics_median(distances, count) / DEVIATIONS_IN_MEDIAN_DISTANCE;
    for (size_t i = first; i < count; i++)
        steadiness->outlier_count += steadiness->is_outlier[i] =
            distances[i] > fmax(OUTLIER_DEVIATIONS * deviation, LEAST_EXCESS * median);
}

static void find_patterns(struct steadiness *steadiness, const double *times, size_t count)
{
    if (count < FEWEST_FOR_PATTERNS)
        return;
    steadiness->cold_excess = find_cold_excess(times, count);
    size_t first = steadiness->cold_excess > 0;
    steadiness->drift = find_drift(times + first, count - first);
    find_outliers(steadiness, times, first, count);
}

static void find_crowding(struct steadiness *steadiness, const struct profile *profile)
{
    const struct run *run = &profile->run;
    double queued_share = repeats_queued_share(profile), stolen_ns = 0, elapsed_ns = 0;
    steadiness->queued_share = queued_share >= LEAST_QUEUED_SHARE ? queued_share : 0;
    for (size_t i = 0; i < repeats_count(profile); i++) {
        struct repeat row = repeats_get(profile, i);
        stolen_ns += (double)row.stolen_ns;
        elapsed_ns += (double)row.elapsed_ns;
    }
    double machine_ns = elapsed_ns * (double)run->cpu_count;
    if (machine_ns > 0 && stolen_ns >= fmax(LEAST_STOLEN_NS, LEAST_STOLEN_SHARE * machine_ns))
        steadiness->stolen_share = fmin(1, stolen_ns / machine_ns);
}

void steadiness_init(struct steadiness *steadiness, const struct profile *profile)
{
    size_t count = repeats_count(profile);
    AUTO_FREE double *times = ALLOCATE(double, count);
    AUTO_FREE double *cpu_times = ALLOCATE(double, count);
    for (size_t i = 0; i < count; i++) {
        times[i] = (double)repeats_get(profile, i).elapsed_ns;
        cpu_times[i] = (double)repeats_get(profile, i).cpu_ns;
    }
    *steadiness = (struct steadiness){.elapsed = steadiness_spread(times, count),
                                      .cpu = steadiness_spread(cpu_times, count),
                                      .is_outlier = ALLOCATE(bool, count)};
    struct moments moments = steadiness->elapsed.moments;
    steadiness->variation = moments.mean > 0 ? sqrt(moments.variance) / moments.mean : 0;
    steadiness->resolution = find_resolution(steadiness->variation, count);
    steadiness->needed_runs = count_needed_runs(steadiness->variation, count);
    find_patterns(steadiness, times, count);
    find_crowding(steadiness, profile);
    // The interval takes the runs for independent, which they are not if they drift.
    bool is_noisy =
        fmax(steadiness->resolution, fabs(steadiness->drift)) > STEADINESS_WANTED_RESOLUTION;
    if (count >= FEWEST_FOR_VERDICT)
        steadiness->verdict = is_noisy ? STEADINESS_NOISY : STEADINESS_STEADY;
}

void steadiness_deinit(struct steadiness *steadiness)
{
    free(steadiness->is_outlier);
}

// By thread, for free(). `run` is as in a query.
static uint64_t *weigh_threads(const struct analysis *analysis, uint64_t run)
{
    struct query query = *analysis->query;
    query.run = run;
    struct analysis other = *analysis;
    other.query = &query;
    // The analysis has passed the same filters.
    error_free(metric_filter(&other.metric, other.index->profile, &query, &other.filter));
    uint64_t *weights = analysis_by_thread(&other);
    filter_deinit(&other.filter);
    return weights;
}

uint64_t *steadiness_weigh_runs(const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    uint64_t *weights = ALLOCATE(uint64_t, repeats_count(profile));
    // Each run has a peak of its own.
    bool is_peak = analysis->metric.blocks == BLOCKS_AT_PEAK;
    AUTO_FREE uint64_t *of_all = is_peak ? NULL : weigh_threads(analysis, 0);
    for (size_t i = 0; i < repeats_count(profile); i++) {
        AUTO_FREE uint64_t *of_one = is_peak ? weigh_threads(analysis, i + 1) : NULL;
        struct repeat row = repeats_get(profile, i);
        for (thread_id id = row.first_thread; id < row.end_thread; id++)
            weights[i] += is_peak ? of_one[id] : of_all[id];
    }
    return weights;
}
