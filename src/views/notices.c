#include "views/notices.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/quantity.h"
#include "query/split.h"
#include "views/cluster_words.h"
#include "views/headline.h"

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
        notices_add(notices, "last-stretch",
                    memory_format(
                        "This is only the last %s. The %s before it was let go, and times%s count "
                        "from there.%s",
                        quantity_duration(profile->run.elapsed_ns).text,
                        quantity_duration(profile->run.dropped_ns).text,
                        profile->zones.laps ? " and the numbers of frames" : "",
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
    if (profile_never_started(profile))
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

static void note_remarks(const struct analysis *analysis, struct notice **notices)
{
    array_each (remark, analysis->index->profile->remarks)
        notices_add(notices, remark->id, TEXT(remark->message),
                    remark->remedy ? TEXT(remark->remedy) : NULL);
}

struct notice *notices_make(const struct analysis *analysis)
{
    static void (*const finders[])(const struct analysis *, struct notice **) = {
        notices_add_query,
        note_file,
        notices_add_trace,
        note_ending,
        notices_add_runs,
        note_dropped,
        note_pauses,
        note_waiting,
        note_losses,
        notices_add_counted,
        notices_add_sums,
        notices_add_heap,
        notices_add_ptrace,
        notices_add_stacks,
        notices_add_unsampled_time,
        notices_add_few_samples,
        notices_add_wall,
        notices_add_zones,
        notices_add_unnamed,
        notices_add_calls,
        notices_add_readings,
        notices_add_generated,
        notices_add_runtimes,
        notices_add_rank_recorders,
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
