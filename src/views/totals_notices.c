#include "base/array.h"
#include "base/quantity.h"
#include "views/totals.h"

#define TEXT memory_copy_string

struct notice *totals_notices(const struct totals *totals)
{
    bool has_scaled = false, has_user_only = false, has_accounted = false;
    array_each (row, totals->rows) {
        has_scaled |= count_is_scaled(row->count);
        has_user_only |= row->is_user_only;
        has_accounted |= row->is_accounted;
    }
    struct notice *notices = NULL;
    if (totals->run.simulated_caches)
        notices_add(
            &notices, "simulated",
            memory_format("These counts come from a model of a CPU, and leave the kernel out. It "
                          "predicts branches worse than a real one. Its caches: %s.",
                          totals->run.simulated_caches),
            TEXT("`dogfish --simulate -- COMMAND` shows them by function and line."));
    if (totals->run.unfinished + totals->run.left_running && totals->is_simulated)
        notices_add(
            &notices, "unfinished",
            memory_format(
                "The counts of %s are missing, in whole or in part: those that "
                "were killed, or outlived the command.",
                quantity_of(totals->run.unfinished + totals->run.left_running, "process").text),
            NULL);
    if (has_scaled)
        notices_add(&notices, "scaled",
                    TEXT("Scaled counts are estimates: those events had a counter for only part of "
                         "the time."),
                    TEXT("Count fewer at once, with -e, for exact ones."));
    if (has_user_only)
        notices_add(&notices, "user-only",
                    TEXT("Counts marked \"user code only\" leave out what the kernel did."),
                    TEXT("Run dogfish with sudo to include it."));
    if (has_accounted)
        notices_add(&notices, "accounted",
                    TEXT("Counts marked \"from rusage\" were allowed no counter. They leave out "
                         "children that the command did not wait for."),
                    NULL);
    if (totals_can_judge_waiting(totals) && totals->queued_ns > totals->wall_ns / 4)
        notices_add(&notices, "queued",
                    memory_format("For about %s of the run, it was ready but had no CPU.",
                                  quantity_share(totals->queued_ns, totals->wall_ns).text),
                    TEXT("Its wall time says more about the machine's load than about its code."));
    if (totals->lacks_children)
        notices_add(&notices, "children",
                    TEXT("The CPU time is from /proc, and leaves out that of child processes."),
                    NULL);
    if (totals->includes_idle)
        notices_add(&notices, "idle",
                    TEXT("Whole CPUs were counted, so task-clock and cpu-clock include idle time."),
                    NULL);
    if (totals->may_miss_tasks)
        notices_add(&notices, "by-user",
                    TEXT("This counts the user's processes and all that they start. One that "
                         "another user starts is counted from when dogfish sees it, and one that "
                         "init starts is missed."),
                    TEXT("--cgroup misses nothing."));
    return notices;
}
