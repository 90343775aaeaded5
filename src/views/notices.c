#include "views/notices.h"

#include <math.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/quantity.h"
#include "query/draws.h"
#include "query/split.h"
#include "views/cluster_words.h"
#include "views/headline.h"

enum { FEW_SAMPLES = 100, HIGHEST_HZ = 20000 };

// A pause that lasts to the end has no row, and must be told from the moment that attaching takes.
#define NOTABLE_PAUSE_NS (100 * NS_PER_MS)

#define TEXT memory_copy_string

void notices_add(struct notice **notices, const char *id, char *message, char *remedy)
{
    arrput(*notices, ((struct notice){id, message, remedy}));
}

bool notice_is_of_stacks(const struct notice *notice)
{
    static const char *const ids[] = {
        "query",          "no-match",       "truncated",       "unverified",
        "short-waits",    "unsampled-time", "few-samples",     "no-names",
        "no-lines",       "mostly-waited",  "zone-edges",      "no-stacks",
        "frame-pointers", "branch-stacks",  "jit-doubt",       "kernel-in-callers",
        "lowered-rate",   "interpreter",    "python-namesakes"};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        if (strcmp(notice->id, ids[i]) == 0)
            return true;
    return false;
}

bool notice_is_of_focus(const struct notice *notice)
{
    return strcmp(notice->id, "no-match") == 0 || strcmp(notice->id, "truncated") == 0;
}

static void note_file(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    if (profile->damage)
        notices_add(notices, "damaged", TEXT(profile->damage),
                    TEXT("Copy it again from where it was made, or record again."));
    else if (!profile->run.complete && !profile->cluster.members)
        notices_add(notices, "incomplete",
                    memory_format("The recording is incomplete: it ends after %s. Its recorder was "
                                  "killed, ran out of space, %sor is still running.%s",
                                  quantity_duration(profile->run.elapsed_ns).text,
                                  profile->run.desk_id ? "lost its link, " : "",
                                  profile_find_series(profile, SERIES_RUNS)
                                      ? " The runs, waits and calls that were under way then are "
                                        "missing, however long they had lasted."
                                      : ""),
                    NULL);
    cluster_words_add_notices(profile, notices);
    if (profile->run.left_running)
        notices_add(
            notices, "left-running",
            memory_format("%s outlived the command, and the recording ends with the command.",
                          quantity_of(profile->run.left_running, "process").text),
            memory_format("To record a daemon, keep it in the foreground%s.",
                          profile->heaps ? "" : " or attach with -p"));
}

static bool has_never_started(const struct profile *profile)
{
    return profile->run.elapsed_ns && !profile->run.recorded_ns && !profile_event_count(profile);
}

// For free(). A range that lies in a pause would otherwise look like one in which nothing ran.
static char *describe_paused_range(const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    const struct query *query = analysis->query;
    if (query->frame || (!query->from_ns && !query->has_end))
        return NULL;
    uint64_t inside_ns = split_paused_ns(profile, query);
    return inside_ns ? memory_format("--from and --to count from the launch, pauses included: "
                                     "sampling was off for %s of this range.",
                                     quantity_duration(inside_ns).text)
                     : NULL;
}

static void note_dropped(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    if (profile->run.dropped_ns)
        notices_add(
            notices, "last-stretch",
            memory_format("This is only the last %s. The %s before it was let go, and times count "
                          "from there.%s",
                          quantity_duration(profile->run.elapsed_ns).text,
                          quantity_duration(profile->run.dropped_ns).text,
                          profile->heaps
                              ? " Blocks from before are missing from the peak and the leaks."
                              : ""),
            NULL);
}

static void note_pauses(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    const struct run *run = &profile->run;
    uint64_t paused_ns = run->elapsed_ns - MINIMUM(run->elapsed_ns, run->recorded_ns);
    bool is_notable = arrlenu(profile->pauses) ? paused_ns > 0 : paused_ns >= NOTABLE_PAUSE_NS;
    if (has_never_started(profile))
        notices_add(notices, "never-started",
                    TEXT(profile->heaps ? "Tracing was never started, so there are no allocations."
                                        : "Sampling was never started, so there are no samples."),
                    TEXT("After --paused, start it with `dogfish ctl start`. A --delay must be "
                         "shorter than the run."));
    else if (profile->cluster.members && is_notable)
        notices_add(notices, "paused",
                    memory_format("For %s of %s, none of the recordings was under way, and that "
                                  "time is left out.",
                                  quantity_duration(paused_ns).text,
                                  quantity_duration(run->elapsed_ns).text),
                    describe_paused_range(analysis));
    else if (is_notable)
        notices_add(
            notices, "paused",
            memory_format(
                "%s was paused for %s of %s, and %s.", profile->heaps ? "Tracing" : "Sampling",
                quantity_duration(paused_ns).text, quantity_duration(run->elapsed_ns).text,
                profile->heaps
                    ? "the blocks allocated then are missing, from the peak and the leaks too"
                    : "that time is left out"),
            describe_paused_range(analysis));
}

static void note_ending(const struct analysis *analysis, struct notice **notices)
{
    const struct run *run = &analysis->index->profile->run;
    AUTO_FREE char *ending = headline_ending(run->title, run->ending);
    if (ending && repeats_count(analysis->index->profile) == 1)
        notices_add(notices, run->ending.signal ? "signalled" : "failed",
                    memory_format("%s %s", ending,
                                  run->ending.signal ? "The profile ends there."
                                                     : "It may not have done its usual work."),
                    NULL);
}

static void note_waiting(const struct analysis *analysis, struct notice **notices)
{
    static const char *const remedies[] = {
        [WAIT_UNKNOWN] =
            "Whether it was blocked or waited for a free CPU is not known, as happens "
            "with short-lived processes. `--preset wall` measures both, and shows where.",
        [WAIT_BLOCKED] = ("It was asleep or blocked, or stopped, as by Ctrl-Z: `--preset wall` "
                          "shows in which sleeps, locks and I/O."),
        [WAIT_QUEUED] = ("Other work, its affinity or a CPU quota kept it from running. To time "
                         "it, give it a free core."),
    };
    const struct profile *profile = analysis->index->profile;
    if (headline_waited_ns(profile) && analysis->filter.series->type == SERIES_SAMPLES)
        notices_add(
            notices, "mostly-waited",
            memory_format(
                "A time profile shows only the %s of the %s that was spent on a CPU.",
                quantity_share(headline_mean_cpu_ns(profile), profile->run.recorded_ns).text,
                profile->run.is_whole_run ? "run" : "recorded time"),
            TEXT(profile_find_series(profile, SERIES_RUNS)
                     ? "`--metric wall-ns` shows the rest."
                     : remedies[headline_wait_kind(profile)]));
}

// As in "12 events (0.4%)".
static char *describe_lost(uint64_t lost, uint64_t kept, const char *noun)
{
    return memory_format("%s (%s)", quantity_of(lost, noun).text,
                         quantity_share(lost, lost + kept).text);
}

static void note_losses(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    const struct run *run = &profile->run;
    bool is_trace = profile_find_series(profile, SERIES_RUNS);
    // Counted events tell of their own.
    uint64_t count = run->lost, throttles = run->throttles;
    counted_each (series, profile) {
        count -= MINIMUM(count, series->counting.lost);
        throttles -= MINIMUM(throttles, series->counting.throttles);
    }
    AUTO_FREE char *lost = describe_lost(count, profile_event_count(profile),
                                         profile->heaps || is_trace ? "event" : "sample");
    if (count && profile->heaps)
        notices_add(
            notices, "lost",
            memory_format("At least %s lost. Counts are too low, and a block whose free was lost "
                          "passes for a leak.",
                          lost),
            TEXT("Trace fewer threads at once. If they are few, the program wrote over the memory "
                 "that it shares with dogfish: `-fsanitize=address` finds stray writes."));
    else if (count && is_trace)
        notices_add(notices, "lost",
                    memory_format("%s lost to full buffers, so counts and times are too low. "
                                  "The timeline shows when.",
                                  lost),
                    TEXT(!run_misses_kernel(run)
                             ? "Trace fewer processes, or leave the recorder a free core."
                             : "Raise `ulimit -l`, or use sudo."));
    else if (count)
        notices_add(
            notices, "lost",
            memory_format("%s lost to full buffers, so busy moments count for too little.", lost),
            TEXT(!run_misses_kernel(run)
                     ? "Lower the rate with -F."
                     : "Lower the rate with -F, raise `ulimit -l`, or use sudo."));
    if (throttles)
        notices_add(notices, "throttled",
                    memory_format("The kernel throttled sampling %s, for %s in all.",
                                  quantity_of(throttles, "time").text,
                                  quantity_duration(run->throttled_ns).text),
                    TEXT("Lower the rate with -F, or raise it for the kernel: "
                         "`sudo sysctl kernel.perf_event_max_sample_rate=100000`."));
}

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

static void note_unsampled_time(const struct analysis *analysis, struct notice **notices)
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
    if (has_never_started(profile) || !run->cpu_ns ||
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

static void note_few_samples(const struct analysis *analysis, struct notice **notices)
{
    uint64_t count = analysis->total / MAXIMUM(analysis->metric.per_event, 1U);
    if (analysis->filter.series->type != SERIES_SAMPLES || (!count && analysis_whole(analysis)) ||
        has_never_started(analysis->index->profile))
        return;
    uint64_t draws = (uint64_t)llround((double)count / draws_size(analysis));
    if (draws >= FEW_SAMPLES)
        return;
    notices_add(notices, "few-samples", describe_few_draws(count, draws),
                advise_on_few_samples(analysis, count));
}

static void note_remarks(const struct analysis *analysis, struct notice **notices)
{
    array_each (remark, analysis->index->profile->remarks)
        notices_add(notices, remark->id, TEXT(remark->message),
                    remark->remedy ? TEXT(remark->remedy) : NULL);
}

struct notice *notices_make(const struct analysis *analysis)
{
    static void (*const finders[])(const struct analysis *, struct notice **) = {
        notices_add_query,    note_file,
        notices_add_trace,    note_ending,
        notices_add_runs,     note_dropped,
        note_pauses,          note_waiting,
        note_losses,          notices_add_counted,
        notices_add_sums,     notices_add_heap,
        notices_add_ptrace,   notices_add_stacks,
        note_unsampled_time,  note_few_samples,
        notices_add_wall,     notices_add_zones,
        notices_add_unnamed,  notices_add_calls,
        notices_add_readings, notices_add_generated,
        notices_add_runtimes, notices_add_rank_recorders,
        note_remarks,
    };
    struct notice *notices = NULL;
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        finders[i](analysis, &notices);
    return notices;
}

void notices_free(struct notice **notices)
{
    array_each (notice, *notices) {
        free(notice->message);
        free(notice->remedy);
    }
    arrfree(*notices);
}
