#include "views/headline.h"

#include <signal.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"
#include "model/engines.h"
#include "model/members.h"
#include "views/cluster_words.h"
#include "views/counted.h"
#include "views/run_words.h"

// Starting any program involves a little waiting.
#define NOTABLE_WAIT_NS (30 * NS_PER_MS)
#define UNTITLED "The program"

enum { LONGEST_LIKELY_QUEUE = 20 }; // of threads, for one CPU
enum { MOST_NAMED_EVENTS = 4 };

uint64_t headline_sampled_ns(const struct profile *profile)
{
    return profile->series ? arrlenu(profile->series[0].stack) * profile->series[0].period_ns : 0;
}

// The measured CPU time, or where there is none the sampled.
static uint64_t headline_cpu_ns(const struct profile *profile)
{
    return profile->run.cpu_ns ? profile->run.cpu_ns : headline_sampled_ns(profile);
}

// A sum over all members, as the mean of those that were under way at one time.
static uint64_t share_among_members(const struct profile *profile, uint64_t sum_ns)
{
    double all_ns = 0;
    array_each (member, profile->cluster.members)
        all_ns += (double)member->run.recorded_ns;
    double side_by_side = all_ns / (double)MAXIMUM(profile->run.recorded_ns, 1U);
    return side_by_side > 1 ? (uint64_t)((double)sum_ns / side_by_side) : sum_ns;
}

uint64_t headline_mean_cpu_ns(const struct profile *profile)
{
    return share_among_members(profile, headline_cpu_ns(profile));
}

static uint64_t mean_queued_ns(const struct profile *profile)
{
    uint64_t sum_ns = 0;
    array_each (member, profile->cluster.members)
        sum_ns += member->run.queued_ns;
    return profile->cluster.members ? share_among_members(profile, sum_ns) : profile->run.queued_ns;
}

static bool knows_cpu_time(const struct profile *profile)
{
    return profile->run.cpu_ns || profile_samples_time(profile);
}

uint64_t headline_waited_ns(const struct profile *profile)
{
    const struct run *run = &profile->run;
    uint64_t cpu_ns = headline_mean_cpu_ns(profile);
    if (!knows_cpu_time(profile) || run->target == RUN_MACHINE || cpu_ns >= run->recorded_ns / 2)
        return 0;
    return run->recorded_ns - cpu_ns >= NOTABLE_WAIT_NS ? run->recorded_ns - cpu_ns : 0;
}

enum wait_kind headline_wait_kind(const struct profile *profile)
{
    const struct run *run = &profile->run;
    uint64_t half_ns = headline_waited_ns(profile) / 2;
    if (mean_queued_ns(profile) > half_ns)
        return WAIT_QUEUED;
    uint64_t cpu_ns = headline_cpu_ns(profile);
    uint64_t unseen_ns = cpu_ns - MINIMUM(cpu_ns, run->queue_seen_cpu_ns);
    // Threads that were not seen may have queued too, but hardly for many times as long as they
    // ran.
    bool is_known = unseen_ns <= cpu_ns / 5 || unseen_ns < half_ns / LONGEST_LIKELY_QUEUE;
    return is_known ? WAIT_BLOCKED : WAIT_UNKNOWN;
}

static bool is_crash(uint64_t number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

char *headline_ending(const char *title, struct ending ending)
{
    title = title ? title : UNTITLED;
    if (!ending.signal)
        return ending.status ? memory_format("%s exited with status %llu.", title,
                                             (unsigned long long)ending.status)
                             : NULL;
    int number = (int)MINIMUM(ending.signal, (uint64_t)NSIG);
    if (!sigabbrev_np(number))
        return memory_format("%s was ended by signal %llu.", title,
                             (unsigned long long)ending.signal);
    return memory_format("%s %s SIG%s (%s).", title,
                         is_crash(ending.signal) ? "crashed with" : "was ended by",
                         sigabbrev_np(number), sigdescr_np(number));
}

static void describe_wait(const struct profile *profile, const char *title, struct buffer *text)
{
    static const char *const words[] = {
        [WAIT_UNKNOWN] = "was mostly off the CPU:",
        [WAIT_BLOCKED] = "was mostly waiting:",
        [WAIT_QUEUED] = "was ready to run, but had no CPU for about",
    };
    const struct run *run = &profile->run;
    enum wait_kind kind = headline_wait_kind(profile);
    uint64_t waited_ns = headline_waited_ns(profile);
    if (kind == WAIT_QUEUED)
        waited_ns = MINIMUM(waited_ns, mean_queued_ns(profile));
    buffer_format(text, "%s %s %s of %s%s%s. It", title, words[kind],
                  quantity_duration(waited_ns).text, run->is_whole_run ? "" : "the ",
                  quantity_duration(run->recorded_ns).text, run->is_whole_run ? "" : " recorded");
}

static void describe_run(const struct profile_index *index, struct buffer *text)
{
    const struct profile *profile = index->profile;
    const struct run *run = &profile->run;
    struct quantity extent = cluster_words_extent(profile, " (");
    AUTO_FREE char *title = memory_format("%s%s%s", run->title ? run->title : UNTITLED, extent.text,
                                          *extent.text ? ")" : "");
    struct quantity span = quantity_duration(run->recorded_ns);
    uint64_t cpu_ns = headline_cpu_ns(profile);
    if (run->elapsed_ns && !run->recorded_ns) {
        buffer_format(text, "None of the %s that passed was recorded.",
                      quantity_duration(run->elapsed_ns).text);
        return;
    }
    if (profile->heaps) {
        headline_describe_heap(index, title, text);
        return;
    }
    if (repeats_count(profile) > 1) {
        run_words_describe(profile, title, "", text);
        return;
    }
    if (!knows_cpu_time(profile)) {
        buffer_format(text, run->recorded_ns ? "%s, recorded for %s." : "%s.", title, span.text);
        return;
    }
    // A trace measures its waits, and its views tell them.
    if (headline_waited_ns(profile) && profile_samples_time(profile) &&
        !profile_find_series(profile, SERIES_RUNS))
        describe_wait(profile, title, text);
    else if (run->is_whole_run)
        buffer_format(text, "%s ran %s and", title, span.text);
    else
        buffer_format(text, "In the %s recorded, %s", span.text,
                      run->target == RUN_MACHINE && run->command && !*extent.text ? run->command
                                                                                  : title);
    double cores = run->recorded_ns ? (double)cpu_ns / (double)run->recorded_ns : 0;
    buffer_format(text, " used %s%s of CPU (%.*f of %s).", run->cpu_ns || !cpu_ns ? "" : "about ",
                  quantity_duration(cpu_ns).text, cores < 0.095 ? 2 : 1, cores,
                  quantity_of(run->cpu_count, "core").text);
}

static void describe_counted(const struct profile_index *index, struct buffer *text)
{
    const struct profile *profile = index->profile;
    const struct run *run = &profile->run;
    const struct series *first = profile_find_series(profile, SERIES_COUNTED);
    bool is_simulated = first->counting.basis == COUNTING_SIMULATED;
    if (run->elapsed_ns || run->recorded_ns || profile->heaps || knows_cpu_time(profile)) {
        describe_run(index, text);
        buffer_append_string(text, is_simulated ? " Simulated: " : " Counted: ");
    } else {
        buffer_format(text, "%s%s: ", run->title ? run->title : UNTITLED,
                      is_simulated ? ", on a simulated CPU" : "");
    }
    counted_each (series, profile) {
        buffer_append_string(text, series == first ? "" : ", ");
        if (series - first == MOST_NAMED_EVENTS) {
            buffer_append_string(text, "and more");
            break;
        }
        counted_describe_sum(series, text);
    }
    buffer_append_string(text, ".");
}

// Whether describe_counted() has given that number of samples.
static bool has_told_count(const struct profile *profile, uint64_t count)
{
    const struct series *first = profile_find_series(profile, SERIES_COUNTED);
    return first && first->counting.unit == COUNTING_SAMPLES && first->weight == count;
}

char *headline_make(const struct profile_index *index)
{
    const struct profile *profile = index->profile;
    bool is_trace = profile->heaps || profile_find_series(profile, SERIES_RUNS);
    uint64_t count = profile_event_count(profile);
    struct buffer text = {0};
    if (profile_find_series(profile, SERIES_COUNTED))
        describe_counted(index, &text);
    else
        describe_run(index, &text);
    if (profile_has_sums(profile) || profile_leading_samples(profile)->counting.is_of_spans)
        return buffer_take_text(&text);
    bool is_complete =
        index->stacked_count && !index->stackless_count && !profile->has_unsure_stacks;
    if (has_told_count(profile, count) && !profile_tells_losses(profile) &&
        !index->truncated_count) {
        buffer_append_string(&text, is_complete ? " All stacks complete." : "");
        return buffer_take_text(&text);
    }
    buffer_format(&text, " %s", quantity_of(count, is_trace ? "event" : "sample").text);
    if (profile_tells_losses(profile))
        buffer_format(&text, ", %s lost",
                      profile->run.lost ? quantity_count(profile->run.lost).text : "none");
    if (index->truncated_count)
        buffer_format(&text, ", %s truncated.", quantity_of(index->truncated_count, "stack").text);
    else
        buffer_append_string(&text, is_complete ? ", all stacks complete." : ".");
    return buffer_take_text(&text);
}

// NULL if all members have the engine of the whole, and see as much.
static char *describe_mixed_engines(const struct profile *profile)
{
    const struct run *run = &profile->run;
    bool is_mixed = false, some_see_kernel = false;
    array_each (member, profile->cluster.members) {
        is_mixed |= member->run.engine && strcmp(member->run.engine, run->engine) != 0;
        some_see_kernel |= member->run.sees_kernel != 0;
    }
    bool is_partial = some_see_kernel && !run->sees_kernel;
    if (!is_mixed && !is_partial)
        return NULL;
    return memory_format(
        "Recorded %sby the %s engine%s. `dogfish doctor` tells what a host allows.",
        is_mixed ? "by several engines, in part " : "", run->engine,
        is_partial ? "; only some of the recordings see the kernel" : "");
}

char *headline_engine(const struct profile *profile)
{
    const struct run *run = &profile->run;
    const struct engine_traits *engine = engine_traits_of(run);
    if (!engine->name)
        return NULL;
    char *mixed = describe_mixed_engines(profile);
    if (mixed)
        return mixed;
    bool misses_kernel = engine->needs_privilege_for_kernel && !run->sees_kernel;
    const char *limit = run->lacks_perf_events ? ", as perf events are forbidden here"
                        : misses_kernel        ? ", in user space only"
                                               : "";
    return memory_format("Recorded by the %s engine%s.%s", run->engine, limit,
                         engine->has_better ? " For a better one: `dogfish doctor`" : "");
}
