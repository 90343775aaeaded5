// Notices on whether the samples stand for the time that was used.
#include <math.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/quantity.h"
#include "query/draws.h"
#include "views/headline.h"
#include "views/notices.h"

enum { FEW_SAMPLES = 100, HIGHEST_HZ = 20000 };

#define TEXT memory_copy_string

static char *advise_on_unsampled_time(const struct run *run, bool misses_threads)
{
    if (run->per_cpu_timers || run_stops_threads(run))
        return NULL;
    if (!run->no_cpu_timers || !misses_threads)
        return TEXT("Run dogfish with sudo to see it.");
    return memory_format("%s%s",
                         run->sees_kernel ? "" : "Run dogfish with sudo to see the kernel. ",
                         run->no_cpu_timers);
}

void notices_add_unsampled_time(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    const struct run *run = &profile->run;
    enum series_type type = analysis->filter.series->type;
    bool misses_kernel = run_misses_kernel(run);
    // Wall time stretches samples over the measured runs, if the kernel gave any.
    if (type != SERIES_SAMPLES && (type != SERIES_WALL || !misses_kernel))
        return;
    uint64_t period_ns = profile->series[0].period_ns;
    uint64_t seen =
        profile_sample_count(profile) + (profile_find_series(profile, SERIES_RUNS) ? 0 : run->lost);
    uint64_t gap_ns = run->cpu_ns - MINIMUM(run->cpu_ns, seen * period_ns);
    // Chance alone moves the count of samples by about its square root.
    double noise_ns = (3 * sqrt((double)seen) + 10) * (double)period_ns;
    if (profile_never_started(profile) || !run->cpu_ns ||
        (!misses_kernel && (gap_ns < run->cpu_ns / 20 || (double)gap_ns < noise_ns)))
        return;
    struct buffer text = {0};
    buffer_format(&text, "Samples do not account for %s (%s) of the CPU time.",
                  quantity_duration(gap_ns).text, quantity_share(gap_ns, run->cpu_ns).text);
    uint64_t kernel_ns = misses_kernel ? MINIMUM(run->kernel_ns, gap_ns) : 0;
    if (kernel_ns)
        buffer_format(&text, " About %s of that was in the kernel, which this user may not sample.",
                      quantity_duration(kernel_ns).text);
    else if (misses_kernel)
        buffer_append_string(&text, " This user may not sample the kernel.");
    bool misses_threads = !run->per_cpu_timers && (double)(gap_ns - kernel_ns) > noise_ns;
    if (run_stops_threads(run))
        buffer_append_string(
            &text,
            run->slowed_ns > run->recorded_ns / 2 || run->queued_ns > run->cpu_ns / 2
                ? " Stops were far apart, and what a thread uses after its last one has no samples."
                : " It was spent where no thread could be stopped: in brief "
                  "threads, in exits, or in processes that were let go.");
    else if (run->per_cpu_timers)
        buffer_append_string(&text, " The timer could not fire: interrupts were off, or the "
                                    "hypervisor had taken the CPU.");
    else if (misses_threads)
        buffer_format(&text, " Threads that ran under %s%s got no samples%s.",
                      quantity_duration(period_ns).text,
                      run->sees_kernel ? "" : ", and setuid programs,",
                      run->sees_kernel ? "" : " either");
    notices_add(notices, "unsampled-time", buffer_take_text(&text),
                gap_ns >= run->cpu_ns / 20 ? advise_on_unsampled_time(run, misses_threads) : NULL);
}

static char *advise_on_few_samples(const struct analysis *analysis, uint64_t count)
{
    const struct run *run = &analysis->index->profile->run;
    uint64_t all = arrlenu(analysis->filter.series->stack);
    if (all < FEW_SAMPLES && run->cpu_ns / 2 / FEW_SAMPLES > analysis->filter.series->period_ns)
        return TEXT("It ran for long enough, but most of its CPU time gave no samples: see above.");
    struct buffer text = {0};
    if (count < all && all >= FEW_SAMPLES)
        buffer_format(&text, "The recording has %s: widen the query", quantity_count(all).text);
    else
        buffer_append_string(&text, run->is_whole_run ? "Run it for longer" : "Record for longer");
    // No rate finds samples in a part of the run that had none of many.
    if (run->frequency_hz < HIGHEST_HZ && (count || all < FEW_SAMPLES))
        buffer_format(&text, ", or sample faster with `-F %llu`",
                      (unsigned long long)MINIMUM(run->frequency_hz * 10, HIGHEST_HZ));
    buffer_append_string(&text, ".");
    return buffer_take_text(&text);
}

static char *describe_few_draws(uint64_t count, uint64_t draws)
{
    if (draws == count)
        return quantity_describe_few_samples(count);
    return memory_format("The %s are worth only %s, so a share may be off by %.0f points.",
                         quantity_of(count, "sample").text,
                         quantity_of(draws, "independent stop").text,
                         100 / sqrt((double)MAXIMUM(draws, 1U)));
}

void notices_add_few_samples(const struct analysis *analysis, struct notice **notices)
{
    uint64_t count = analysis->total / MAXIMUM(analysis->metric.per_event, 1U);
    if (analysis->filter.series->type != SERIES_SAMPLES || (!count && analysis_whole(analysis)) ||
        profile_never_started(analysis->index->profile))
        return;
    uint64_t draws = (uint64_t)llround((double)count / draws_size(analysis));
    if (draws >= FEW_SAMPLES)
        return;
    notices_add(notices, "few-samples", describe_few_draws(count, draws),
                advise_on_few_samples(analysis, count));
}
