#include "views/run_words.h"

#include <math.h>
#include <stdio.h>

#include "base/quantity.h"
#include "views/headline.h"

#define TEXT memory_copy_string

enum { MOST_NAMED_OUTLIERS = 5 };

static struct quantity duration_of(double duration_ns)
{
    return quantity_duration((uint64_t)fmin(duration_ns + 0.5, 0x1p62));
}

static struct quantity percent_of(double fraction)
{
    struct quantity percent = {"<0.1%"};
    double value = fmin(100 * fabs(fraction), 1e9);
    if (value >= 0.05)
        snprintf(percent.text, sizeof percent.text, "%.*f%%", value < 9.95, value);
    return percent;
}

void run_words_describe(const struct profile *profile, const char *title, const char *manner,
                        struct buffer *text)
{
    CLEANUP(steadiness_deinit) struct steadiness steadiness;
    steadiness_init(&steadiness, profile);
    double elapsed_ns = steadiness.elapsed.moments.mean, cpu_ns = steadiness.cpu.moments.mean;
    struct quantity count = quantity_count(repeats_count(profile));
    buffer_format(text, "%s ran %s times%s. A run took %s ± %s", title, count.text, manner,
                  duration_of(elapsed_ns).text, duration_of(steadiness.elapsed.margin).text);
    double cores = elapsed_ns > 0 ? cpu_ns / elapsed_ns : 0;
    if (cpu_ns > 0)
        buffer_format(text, " and used %s of CPU (%.*f of %s)", duration_of(cpu_ns).text,
                      cores < 0.095 ? 2 : 1, cores,
                      quantity_of(profile->run.cpu_count, "core").text);
    buffer_format(text, ". Totals are of all %s runs together.", count.text);
}

const char *run_words_verdict_name(enum steadiness_verdict verdict)
{
    static const char *const names[] = {[STEADINESS_UNKNOWN] = "unknown",
                                        [STEADINESS_STEADY] = "steady",
                                        [STEADINESS_NOISY] = "noisy"};
    return names[verdict];
}

char *run_words_verdict(const struct steadiness *steadiness)
{
    size_t count = steadiness->elapsed.moments.count;
    struct quantity variation = percent_of(steadiness->variation);
    struct quantity resolution = percent_of(steadiness->resolution);
    if (steadiness->verdict == STEADINESS_UNKNOWN)
        return memory_format("%s cannot show how much runs differ. Record with `--repeat 10`.",
                             count == 1 ? "One run" : "Two runs");
    if (steadiness->verdict == STEADINESS_STEADY)
        return memory_format("Steady: the runs vary by %s, so they can show a change of %s or more "
                             "while the machine keeps its speed.",
                             variation.text, resolution.text);
    if (steadiness->resolution <= STEADINESS_WANTED_RESOLUTION)
        return memory_format("Too noisy to tell small changes: the runs drift by %s, and more of "
                             "them would not help.",
                             percent_of(steadiness->drift).text);
    return memory_format("Too noisy to tell small changes: the runs vary by %s, so they can only "
                         "show one of %s or more. To see %.0f%%, %s`--repeat %zu`.",
                         variation.text, resolution.text, 100 * STEADINESS_WANTED_RESOLUTION,
                         steadiness->needed_runs < REPEATS_MAX_COUNT
                             ? "quieten the machine or use "
                             : "quieten the machine: it would take over ",
                         steadiness->needed_runs);
}

// For free().
static char *describe_outliers(const struct steadiness *steadiness)
{
    size_t count = steadiness->outlier_count, named = 0;
    struct buffer text = {0};
    buffer_append_string(&text, count > 1 ? "Runs" : "Run");
    for (size_t i = 0; named < MINIMUM(count, (size_t)MOST_NAMED_OUTLIERS); i++) {
        if (!steadiness->is_outlier[i])
            continue;
        named++;
        buffer_format(&text, "%s %zu", named == 1 ? "" : named == count ? " and" : ",", i + 1);
    }
    if (count > named)
        buffer_format(&text, " and %zu more", count - named);
    buffer_format(&text, " %s far from the others, and %s in the mean.", count > 1 ? "lie" : "lies",
                  count > 1 ? "are" : "is");
    return buffer_take_text(&text);
}

void run_words_add_disturbances(const struct profile *profile, const struct steadiness *steadiness,
                                struct notice **notices)
{
    if (steadiness->cold_excess > 0)
        notices_add(notices, "cold-start",
                    memory_format("The first run took %s longer than the others, as if caches "
                                  "were still cold.",
                                  percent_of(steadiness->cold_excess).text),
                    memory_format("Record with `--warmup %llu`.",
                                  (unsigned long long)profile->run.warmup_runs * 2 + 1));
    if (steadiness->drift != 0)
        notices_add(notices, "drift",
                    memory_format("The runs got %s %s from the first to the last.",
                                  percent_of(steadiness->drift).text,
                                  steadiness->drift > 0 ? "longer" : "shorter"),
                    TEXT("The machine's speed changed, or each run leaves something behind for the "
                         "next. `dogfish compare` runs two commands in turn, so both meet it."));
    if (steadiness->outlier_count)
        notices_add(notices, "outliers", describe_outliers(steadiness),
                    TEXT("`--run N` shows what one run did."));
    if (steadiness->queued_share > 0)
        notices_add(notices, "queued",
                    memory_format("For %s of the elapsed time, it was ready to run and had no CPU.",
                                  percent_of(steadiness->queued_share).text),
                    TEXT("Stop other work or give it a free core, or go by CPU time."));
    if (steadiness->stolen_share > 0)
        notices_add(notices, "stolen",
                    memory_format("The hypervisor took %s of the CPUs' time during the runs.",
                                  percent_of(steadiness->stolen_share).text),
                    TEXT("Use a machine with dedicated cores, or `dogfish compare`."));
}

// For a repetition whose last run is left out.
static void note_left_out(const struct profile *profile, struct notice **notices)
{
    struct left_out_run last = profile->left_out;
    AUTO_FREE char *name = memory_format("Run %zu", repeats_count(profile) + 1);
    AUTO_FREE char *cause = last.is_full ? memory_format("%s reached the limit of events.", name)
                            : last.was_paused ? memory_format("%s was paused.", name)
                                              : headline_ending(name, last.ending);
    if (!cause)
        cause = memory_format("%s was cut short.", name);
    const char *remedy = last.is_full         ? "All runs share that limit: raise --max-events."
                         : last.was_paused    ? "Only whole runs can be repeated."
                         : last.ending.status ? "--ignore-failure counts such runs, and goes on."
                                              : NULL;
    notices_add(notices, "left-out",
                memory_format("%s It is left out, and no run followed.", cause),
                remedy ? TEXT(remedy) : NULL);
}

static void note_failures(const struct profile *profile, struct notice **notices)
{
    size_t count = 0, first = 0;
    for (size_t i = arrlenu(profile->repeats); i-- > 0;) {
        count += ending_exit_status(profile->repeats[i].ending) != 0;
        first = ending_exit_status(profile->repeats[i].ending) ? i : first;
    }
    if (!count || repeats_count(profile) == 1)
        return;
    AUTO_FREE char *name = memory_format("run %zu", first + 1);
    AUTO_FREE char *ending = headline_ending(name, profile->repeats[first].ending);
    notices_add(notices, "failed",
                memory_format("%zu of %s failed, and may not have done the usual work: %s", count,
                              quantity_of(arrlenu(profile->repeats), "run").text, ending),
                NULL);
}

void notices_add_runs(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    const struct run *run = &profile->run;
    if (profile->left_out.exists)
        note_left_out(profile, notices);
    else if (!profile->repeats && run->planned_runs > 1)
        notices_add(notices, "fewer-runs",
                    memory_format("This is the first of %s alone, as it %s.",
                                  quantity_of(run->planned_runs, "run").text,
                                  ending_exit_status(run->ending) ? "did not succeed"
                                                                  : "was not recorded whole"),
                    run->ending.status ? TEXT("--ignore-failure counts such runs, and goes on.")
                                       : NULL);
    else if (repeats_count(profile) < run->planned_runs)
        notices_add(notices, "fewer-runs",
                    memory_format("The repetition ended after %zu of %s.", repeats_count(profile),
                                  quantity_of(run->planned_runs, "run").text),
                    NULL);
    note_failures(profile, notices);
}
