// The notices about profiles that hold sums and no samples: of stacks, or as callgrind's do, over a
// call graph.
#include "base/quantity.h"
#include "views/notices.h"

#define TEXT memory_copy_string

// Such a profile has no other marker than that of a cycle.
static uint64_t weigh_cycles(const struct analysis *analysis)
{
    const struct call_table *calls = analysis->calls;
    uint64_t weight = 0;
    for (call_id call = 1; call < calls->count;) {
        bool is_cycle = index_is_marker(analysis->index, analysis_function(analysis, call));
        weight += is_cycle ? analysis_total(analysis, call) : 0;
        call = is_cycle ? calls->end[call] : call + 1;
    }
    return weight;
}

static bool has_calls(const struct profile *profile)
{
    array_each (node, profile->nodes)
        if (node->parent)
            return true;
    return profile->run.counts_calls;
}

static char *describe_apportioning(const struct profile *profile)
{
    if (profile->has_shared_totals)
        return TEXT("There are call counts, but no stacks. Totals, trees, flame graphs and data "
                    "mining are estimates: a function's time is shared out among its callers by "
                    "their call counts, as if every call took as long.");
    return memory_format("There is a call graph, but no stacks. Self costs%s and totals outside "
                         "cycles are as counted. Trees, flame graphs and data mining are "
                         "apportioned: they take a function's cost to divide alike for all of its "
                         "callers.",
                         profile->run.counts_calls ? ", call counts" : "");
}

static void note_graph(const struct analysis *analysis, struct notice **notices)
{
    notices_add(notices, "apportioned", describe_apportioning(analysis->index->profile), NULL);
    uint64_t cycles = weigh_cycles(analysis);
    if (cycles > analysis->total / 1000)
        notices_add(notices, "cycles",
                    memory_format("%s stands under [cycle]: there, functions call each other in "
                                  "a circle, and the way through it is unknown. Their totals leave "
                                  "out what they spend in each other, so may be far too low.",
                                  quantity_share(cycles, analysis->total).text),
                    TEXT("`--view calls --function NAME` shows the callers of one."));
}

static void note_truncation(const struct analysis *analysis, struct notice **notices)
{
    uint64_t truncated = notices_weigh_truncated(analysis);
    if (truncated)
        notices_add(
            notices, "truncated",
            memory_format("%s stands under [truncated], as %s. Totals near the root are too low.",
                          quantity_share(truncated, analysis->total).text,
                          analysis->index->profile->is_only_names
                              ? "those stacks lack their outer frames"
                              : "the graph is too deep or too tangled to unfold"),
            NULL);
}

void notices_add_sums(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    const struct run *run = &profile->run;
    if (!profile_has_sums(profile))
        return;
    if (run->unfinished)
        notices_add(notices, "unfinished",
                    memory_format("The counts of %s are missing, in whole or in part: Valgrind "
                                  "writes them at the end, and was killed or failed before that.",
                                  quantity_of(run->unfinished, "process").text),
                    NULL);
    if (run->negative_costs)
        notices_add(notices, "negative-costs",
                    memory_format("Taken for 0: %s below zero, as for memory that is given back.",
                                  quantity_of(run->negative_costs, "cost").text),
                    NULL);
    if (has_calls(profile) && !profile->is_only_names)
        note_graph(analysis, notices);
    else if (!profile->is_only_names)
        notices_add(notices, "no-callers",
                    TEXT("The file has no calls, so a total is just the self cost."), NULL);
    note_truncation(analysis, notices);
}
