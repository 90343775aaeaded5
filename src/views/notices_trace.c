// The notices that only a trace has.
#include <sys/syscall.h>

#include "base/buffer.h"
#include "base/quantity.h"
#include "query/events.h"
#include "views/notices.h"

enum { FEW_SAMPLES = 100 };

static void note_limit(const struct run *run, struct notice **notices)
{
    if (run->is_full)
        notices_add(
            notices, "full",
            memory_format("The trace stopped at its limit of %s, after %s. Nothing later is "
                          "in it.",
                          quantity_of(run->max_events, "event").text,
                          quantity_duration(run->recorded_ns).text),
            memory_copy_string("Raise --max-events, or trace a part of the run with --delay "
                               "or --paused."));
}

static void note_blindness(const struct profile *profile, struct notice **notices)
{
    const struct run *run = &profile->run;
    if (run_traces_kernel(run))
        return;
    bool has_calls = profile_find_series(profile, SERIES_SYSCALLS);
    bool has_faults = profile_find_series(profile, SERIES_FAULTS);
    struct buffer text = {0};
    buffer_format(&text, "The %s engine does not see %s%s%swake-ups, priorities or who took a CPU.",
                  run->engine ? run->engine : "recording's",
                  has_faults && !has_calls ? "system calls, " : "",
                  has_calls && !has_faults ? "page faults, " : "",
                  has_calls || has_faults ? "interrupts, page-outs, " : "");
    buffer_append_string(
        &text,
        run_stops_threads(run)
            ? " It merges brief runs and waits: their times are measured, their counts too low."
            : " So time blocked includes the wait for a CPU after it.");
    if (has_faults)
        buffer_append_string(&text, " Faults that the kernel made are missing, and the kinds of "
                                    "the others are told from their mapping alone.");
    notices_add(notices, "no-kernel-trace", buffer_take_text(&text),
                memory_copy_string(run_stops_threads(run) ? "For a better engine: `dogfish doctor`."
                                                          : events_kernel_remedy(run)));
    if (run->no_fill_in)
        notices_add(notices, "no-fill-in",
                    memory_format("ptrace would have added %sthe stacks of brief waits, but %s.",
                                  has_faults ? "system calls and " : "", run->no_fill_in),
                    NULL);
}

// The quickest calls take well under a microsecond by themselves.
static void note_stopped_calls(const struct profile *profile, struct notice **notices)
{
    const struct series *calls = profile_find_series(profile, SERIES_SYSCALLS);
    uint64_t least_ns = UINT64_MAX;
    for (size_t row = 0; run_samples_waits(&profile->run) && row < series_count(calls); row++)
        if (!(calls->kind[row] & SPAN_UNFINISHED))
            least_ns = MINIMUM(least_ns, calls->duration_ns[row]);
    if (least_ns == UINT64_MAX)
        return;
    notices_add(
        notices, "stopped-calls",
        memory_format("ptrace stopped each call twice: counts are exact, but the program ran "
                      "slower, by [tracing by dogfish] and, on a busy machine, by waits for a CPU. "
                      "One stop is in its duration: the quickest call shows %s.",
                      quantity_duration(least_ns).text),
        NULL);
}

static void note_unseen_switches(const struct profile *profile, struct notice **notices)
{
    uint64_t count = profile->run.unseen_switches;
    uint64_t period_ns = profile->series[0].period_ns;
    if (count && count * period_ns >= profile->run.recorded_ns / 100)
        notices_add(notices, "unseen-switches",
                    memory_format("The kernel did not report the end of %s. Each is taken to end "
                                  "at its thread's next event, up to %s late.",
                                  quantity_of(count, "wait").text,
                                  quantity_duration(period_ns).text),
                    NULL);
}

static void note_untimed_faults(const struct profile *profile, struct notice **notices)
{
    uint64_t count = profile->run.lost_stacks;
    if (count)
        notices_add(notices, "untimed-faults",
                    memory_format("%s of the faults came too fast to be timed, so the time in "
                                  "faults is too low. Counts are exact, and means leave them out.",
                                  quantity_share(count, series_count(profile_find_series(
                                                            profile, SERIES_FAULTS)))
                                      .text),
                    NULL);
}

static void note_cut_calls(const struct profile *profile, struct notice **notices)
{
    const struct series *calls = profile_find_series(profile, SERIES_SYSCALLS);
    const struct run *run = &profile->run;
    uint64_t count = 0;
    for (size_t row = 0; row < series_count(calls); row++)
        count += calls->kind[row] & SPAN_UNFINISHED &&
                 calls->kind[row] % SPAN_UNFINISHED != SYS_exit &&
                 calls->kind[row] % SPAN_UNFINISHED != SYS_exit_group;
    bool starts_late = calls && (run->target != RUN_LAUNCHED || profile->pauses);
    if (!count && !starts_late)
        return;
    struct buffer text = {0};
    if (starts_late)
        buffer_append_string(
            &text, "Calls that began before the trace are not listed, but their waits are.");
    if (count)
        buffer_format(&text, "%sThe time of %s that had not returned is cut short.",
                      starts_late ? " " : "", quantity_of(count, "call").text);
    notices_add(notices, "cut-calls", buffer_take_text(&text), NULL);
}

void notices_add_trace(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    note_limit(&profile->run, notices);
    if (!profile_find_series(profile, SERIES_RUNS))
        return;
    note_stopped_calls(profile, notices);
    note_blindness(profile, notices);
    note_unseen_switches(profile, notices);
    note_untimed_faults(profile, notices);
    note_cut_calls(profile, notices);
}

static void note_stackless(const struct analysis *analysis, struct notice **notices)
{
    const struct profile_index *index = analysis->index;
    const struct run *run = &index->profile->run;
    // Every trace of this kind has a few.
    uint64_t least_ns = run_samples_waits(run) ? analysis_whole(analysis) / 1000 : 0;
    bool has_stand_ins = run->stand_in_ns > least_ns;
    bool has_stackless = index->stackless_count && index->stackless_ns >= least_ns;
    bool is_aside =
        has_stand_ins && has_stackless && index->stackless_ns < analysis_whole(analysis) / 20;
    AUTO_FREE char *aside = memory_format(" [truncated] holds %s besides (%s).",
                                          quantity_of(index->stackless_count, "wait").text,
                                          quantity_duration(index->stackless_ns).text);
    if (has_stand_ins)
        notices_add(
            notices, "sampled-waits",
            memory_format("No sample hit %s of waits (%s of all wall time), so their stack is "
                          "estimated: the thread's last brief wait, or last known stack.%s",
                          quantity_duration(run->stand_in_ns).text,
                          quantity_share(run->stand_in_ns, analysis_whole(analysis)).text,
                          is_aside ? aside : ""),
            NULL);
    if (has_stackless && !is_aside)
        notices_add(
            notices, "short-waits",
            memory_format("This engine gets the stack only of a wait %s, so "
                          "[truncated] holds %s (%s, %s of all wall time).",
                          run_samples_waits(run) ? "that a sample hits" : "over about 20 ms",
                          quantity_of(index->stackless_count, "wait").text,
                          quantity_duration(index->stackless_ns).text,
                          quantity_share(index->stackless_ns, analysis_whole(analysis)).text),
            NULL);
}

static void note_estimate(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    const struct sample_filter *wall = &analysis->filter;
    uint64_t running_ns = 0;
    for (size_t row = wall->first; row < wall->end; row++)
        if (wall->series->kind[row] == WAIT_STATE_COUNT)
            running_ns += analysis_weight(analysis, row);
    if (running_ns < analysis->total / 20 || !running_ns ||
        running_ns / FEW_SAMPLES >= profile->series[0].period_ns)
        return;
    notices_add(
        notices, "few-samples",
        memory_format("Waits and runs are measured, but the %s on a CPU has only about %s, "
                      "so its functions' shares are rough.",
                      quantity_duration(running_ns).text,
                      quantity_of(running_ns / profile->series[0].period_ns, "sample").text),
        memory_copy_string("Take a longer time, or sample faster with -F."));
}

void notices_add_wall(const struct analysis *analysis, struct notice **notices)
{
    if (analysis->filter.series->type != SERIES_WALL)
        return;
    note_stackless(analysis, notices);
    note_estimate(analysis, notices);
}
