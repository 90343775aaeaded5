// The notices about the query: what it leaves of the recording, and what in it matched nothing.
#include "base/quantity.h"
#include "views/notices.h"

#define TEXT memory_copy_string

// For free(): what is left of the whole, as a sentence after a space; empty if it is all.
static char *describe_part(const struct analysis *analysis)
{
    const struct metric *metric = &analysis->metric;
    const struct series *series = analysis->filter.series;
    uint64_t all = analysis_whole(analysis);
    AUTO_FREE char *shown = metric_describe(metric, analysis->total);
    if (analysis->total == all)
        return TEXT("");
    // What is live at one moment is no part of what is live at another.
    if (metric->blocks == BLOCKS_AT_PEAK && series_count(series) &&
        series->time_ns[0] != analysis->heap->peak_ns)
        return memory_format(" Shares are of the %s live at their own peak, after %s.", shown,
                             quantity_duration(series->time_ns[0]).text);
    if (metric->blocks == BLOCKS_LIVE && analysis->query->has_end)
        return memory_format(" Shares are of these %s.", shown);
    bool names_metric = !metric->noun || metric->unit == METRIC_BYTES;
    return memory_format(" Shares are of these %s, %s of the recording%s%s.", shown,
                         quantity_share(analysis->total, all).text, names_metric ? "'s " : "",
                         names_metric ? metric->name : "");
}

// For free(): the facts of the run that the query picks, as a sentence after a space, or empty.
static char *describe_run(const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    if (!analysis->query->run || repeats_count(profile) == 1)
        return TEXT("");
    struct repeat run = repeats_get(profile, analysis->query->run - 1);
    return memory_format(" It took %s and used %s of CPU.", quantity_duration(run.elapsed_ns).text,
                         quantity_duration(run.cpu_ns).text);
}

void notices_add_query(const struct analysis *analysis, struct notice **notices)
{
    AUTO_FREE char *description = query_describe(analysis->query);
    if (!*description)
        return;
    AUTO_FREE char *part = describe_part(analysis);
    AUTO_FREE char *facts = describe_run(analysis);
    bool places_waits = analysis->query->cpus && analysis->filter.series->type == SERIES_WALL;
    notices_add(notices, "query",
                memory_format("Showing: %s.%s%s%s", description, facts, part,
                              places_waits ? " A wait counts for the CPU that it began on." : ""),
                NULL);
    if (analysis->query->kinds && !filter_has_kinds(analysis->query, analysis->filter.series->type))
        notices_add(
            notices, "no-match",
            memory_format("The metric %s weighs no events of that kind.", analysis->metric.name),
            TEXT("Leave out any --metric. The kinds of wait are asleep, uninterruptible, io, "
                 "stopped, ready and throttled. For runs and interrupts, see `--view trace`."));
    const struct run *run = &analysis->index->profile->run;
    if (run->complete && analysis->query->from_ns > run->elapsed_ns)
        notices_add(notices, "no-match",
                    memory_format("The recording ends at %s, before that range begins.",
                                  quantity_duration(run->elapsed_ns).text),
                    TEXT("--from and --to are in seconds."));
    array_each (mismatch, analysis->mismatches)
        notices_add(notices, "no-match",
                    memory_format("One option had no effect: %s.", (*mismatch)->cause),
                    TEXT((*mismatch)->remedy));
}
