// Threads that are started for less work than it takes to start them.
#include <math.h>

#include "advice/whole_run.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/sort.h"

enum { LEAST_THREADS = 100 };
#define SHORT_NS (2 * NS_PER_MS)
// No machine takes longer to start, end and join one.
#define MOST_OVERHEAD_NS 200000.0

struct short_threads {
    bool *is_short; // by thread
    uint64_t count;
    double mean_cpu_ns;
};

// Not every engine measures each thread, so what the long ones leave of the CPU time is shared out.
static struct short_threads find_short_threads(const struct profile *profile)
{
    size_t thread_count = arrlenu(profile->threads);
    const struct series *samples = profile->series;
    AUTO_FREE double *sampled_ns = ALLOCATE(double, thread_count);
    size_t stride = whole_stride(series_count(samples));
    for (size_t row = 0; row < series_count(samples); row += stride)
        sampled_ns[samples->thread[row]] += (double)stride * (double)samples->period_ns;
    // By chance a short thread has a sample or two, however long their period.
    double most_sampled_ns = fmax(SHORT_NS, 2.0 * (double)stride * (double)samples->period_ns);
    struct short_threads found = {ALLOCATE(bool, thread_count)};
    double rest_ns = (double)profile->run.cpu_ns;
    for (thread_id id = 1; id < thread_count; id++) {
        const struct thread *thread = &profile->threads[id];
        found.is_short[id] =
            thread->tid != profile->processes[thread->process].pid &&
            (thread->cpu_ns ? thread->cpu_ns < SHORT_NS : sampled_ns[id] <= most_sampled_ns);
        found.count += found.is_short[id];
        if (!found.is_short[id])
            rest_ns -= thread->cpu_ns ? (double)thread->cpu_ns : sampled_ns[id];
    }
    found.mean_cpu_ns = found.count ? fmax(rest_ns, 0) / (double)found.count : 0;
    return found;
}

// From a thread's first run to its exit; 0 without a trace.
static uint64_t median_life_ns(const struct profile *profile, const bool *is_short)
{
    enum { MOST_RUNS = 1000000 };
    const struct series *runs = profile_find_series(profile, SERIES_RUNS);
    AUTO_FREE uint64_t *born_ns = ALLOCATE(uint64_t, arrlenu(profile->threads));
    AUTO_ARRAY uint64_t *lives_ns = NULL;
    for (size_t row = 0; row < MINIMUM(series_count(runs), (size_t)MOST_RUNS); row++) {
        thread_id thread = runs->thread[row];
        born_ns[thread] = born_ns[thread] ? born_ns[thread] : runs->time_ns[row];
        if (is_short[thread] && runs->kind[row] == RUN_END_EXIT)
            arrput(lives_ns, runs->time_ns[row] + runs->duration_ns[row] - born_ns[thread]);
    }
    sort_u64(lives_ns, arrlenu(lives_ns));
    return lives_ns ? lives_ns[arrlenu(lives_ns) / 2] : 0;
}

// The line that starts most of them, or else the one that joins them.
static call_id find_starter(const struct review *review, const struct charges *charges)
{
    const struct charge *best = NULL;
    bool best_starts = false;
    array_each (charge, charges->list) {
        if (charge->purpose != PURPOSE_THREAD || !charge->payer)
            continue;
        bool starts = !strstr(review->index->function_names[charge->function], "join");
        if (!best || (starts == best_starts ? charge->weight > best->weight : starts)) {
            best = charge;
            best_starts = starts;
        }
    }
    return best ? best->payer : 0;
}

static char *describe_evidence(struct review *review, const struct short_threads *threads)
{
    const struct profile *profile = review->profile;
    struct buffer text = {0};
    uint64_t life_ns = median_life_ns(profile, threads->is_short);
    buffer_format(&text, "The whole recording has %s a second.",
                  quantity_count(quantity_round((uint64_t)((double)threads->count * NS_PER_SECOND /
                                                           (double)profile->run.recorded_ns)))
                      .text);
    if (life_ns)
        buffer_format(&text, " Half of them live under %s.", quantity_duration(life_ns).text);
    else if (threads->mean_cpu_ns)
        buffer_format(&text, " Each runs for about %s or less.",
                      quantity_duration((uint64_t)threads->mean_cpu_ns).text);
    if (review->whole_run->hidden)
        buffer_append_string(&text, " The share is the kernel's, which this user may not sample.");
    return buffer_take_text(&text);
}

void check_short_lived_threads(struct review *review)
{
    struct whole_run *whole = review->whole_run;
    const struct profile *profile = review->profile;
    if (!review->time || arrlenu(profile->threads) <= LEAST_THREADS || !profile->run.recorded_ns)
        return;
    struct short_threads threads = find_short_threads(profile);
    struct charge charge = charges_sum(&whole->charges, PURPOSE_THREAD);
    double hidden =
        whole->hidden
            ? fmin(whole->hidden, (double)threads.count * MOST_OVERHEAD_NS / whole->ns_per_unit)
            : 0;
    double weight = (double)charge.weight + hidden;
    if (threads.count >= LEAST_THREADS && whole_matters(review, weight)) {
        call_id starter = find_starter(review, &whole->charges);
        // Without a trace, a thread that was neither sampled nor measured leaves no row.
        bool is_counted = profile_find_series(profile, SERIES_RUNS);
        struct advice advice = {
            .place = whole_place(review, review->time, starter),
            .finding = memory_format("Starting and ending %s%s %stakes %s of the CPU time%s%s.",
                                     is_counted ? "" : "at least ",
                                     quantity_of(threads.count, "short-lived thread").text,
                                     hidden ? "likely " : "", whole_share(review, weight).text,
                                     starter ? "; most come from " : "",
                                     starter ? whole_name(review, review->time, starter) : ""),
            .evidence = describe_evidence(review, &threads),
            .fix = memory_copy_string("Start the threads once, outside the loop, and give each a "
                                      "larger share of the work; or keep a pool of them."),
            .command = whole_trace_command(review),
            .is_likely = hidden > 0,
        };
        whole->explained += whole_kernel_of(whole, &charge) + hidden;
        review_weigh(review, weight, &advice);
        review_advise(review, advice);
    }
    free(threads.is_short);
}
