// The notices about call counts: what they cost, what they leave out, and how to read them.
#include "base/quantity.h"
#include "model/markers.h"
#include "query/call_counts.h"
#include "views/notices.h"

#define TEXT memory_copy_string

static uint64_t count_counting_samples(const struct profile_index *index)
{
    const struct profile *profile = index->profile;
    uint64_t count = 0;
    for (stack_id stack = 1; profile->series && stack < arrlenu(profile->stacks); stack++) {
        struct frame leaf = profile->frames[profile->nodes[profile->stacks[stack]].frame];
        if (profile->modules[leaf.module].kind == MODULE_MARKERS && leaf.address == MARKER_COUNTING)
            count += index->stack_counts[0][stack];
    }
    return count;
}

static void note_cost(const struct profile_index *index, struct notice **notices)
{
    uint64_t count = count_counting_samples(index);
    if (count)
        notices_add(notices, "counting-cost",
                    memory_format("Counting took %s of the samples, shown as [counting calls] and "
                                  "part of its callers' totals. It also blurs the own time of "
                                  "functions that take a few nanoseconds.",
                                  quantity_share(count, profile_sample_count(index->profile)).text),
                    TEXT("For times alone, record without `--preset calls`."));
}

static void note_estimates(const struct profile *profile, struct notice **notices)
{
    array_each (row, profile->call_counts) {
        if (row->deviation) {
            notices_add(notices, "calls-estimated",
                        TEXT("The hottest functions were counted for part of the time only. Their "
                             "calls, marked ~, and times per call are estimates, within the margin "
                             "about 19 times in 20."),
                        TEXT("`record --exact` counts every call, at a higher cost."));
            return;
        }
    }
}

static void note_misses(const struct profile *profile, struct notice **notices)
{
    AUTO_FREE bool *is_noted = ALLOCATE(bool, arrlenu(profile->modules));
    array_each (row, profile->call_counts) {
        module_id module = profile->frames[profile->call_entries[row->entry].frame].module;
        if (!row->has_missed || is_noted[module])
            continue;
        is_noted[module] = true;
        notices_add(notices, "calls-missed",
                    memory_format("Code of %s was unpatched for a while: after an exec or a "
                                  "dlopen, or in a second mapping. Its "
                                  "counts there are marked ≥, and its times per call ≤.",
                                  module_name(&profile->modules[module])),
                    NULL);
    }
}

void notices_add_calls(const struct analysis *analysis, struct notice **notices)
{
    const struct run *run = &analysis->index->profile->run;
    if (!run->counts_calls || analysis->index->profile->calls_are_from_branches)
        return;
    AUTO_FREE char *lines = TEXT(run->uncounted ? run->uncounted : "");
    for (char *rest = lines, *line; (line = strtok_r(rest, "\n", &rest));)
        notices_add(notices, "uncounted", memory_format("Calls were not counted in %s.", line),
                    NULL);
    if (run->uncounted_execs)
        notices_add(
            notices, "uncounted-programs",
            memory_format("%s that began by exec got samples but no call counts.",
                          quantity_of(run->uncounted_execs, "program").text),
            TEXT(
                "`--view processes` shows which did the work. Record that one itself, with no "
                "shell or script in between; --calls-in reaches only those that run for a while."));
    if (run->unreached_forks)
        notices_add(notices, "unreached-forks",
                    memory_format("Estimated counts may be off by more than their margins: %s "
                                  "could not be reached, being closed to tracing.",
                                  quantity_of(run->unreached_forks, "forked program").text),
                    TEXT("Record with --exact, or as root."));
    note_misses(analysis->index->profile, notices);
    note_estimates(analysis->index->profile, notices);
    note_cost(analysis->index, notices);
}

void notices_add_call_cells(const struct analysis *analysis, bool needs_legend,
                            struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    bool is_recorded = !profile->calls_are_from_branches && !profile_has_sums(profile);
    if (call_counts_are_wider(analysis))
        notices_add(
            notices, "calls-unfiltered",
            TEXT("Call counts are of the whole recording: they cannot follow filters or "
                 "--focus. So no time per call is shown."),
            is_recorded
                ? TEXT("To count a part of a run, record with --delay, --duration or --paused.")
                : NULL);
    if (needs_legend && profile->call_entries)
        notices_add(
            notices, "calls-legend",
            TEXT("Under calls, ? is unknown, and ≥ lacks some, such as those that were inlined."),
            memory_format("`--view calls` gives each reason%s.",
                          is_recorded ? "; `record --calls-in LIB` counts in a library" : ""));
}
