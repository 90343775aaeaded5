#include "base/array.h"
#include "base/quantity.h"
#include "model/members.h"
#include "views/notices.h"

struct shortfalls {
    uint64_t without_rings; // ranks
    uint64_t with_few_rings;
};

static void add_run(const struct run *run, struct shortfalls *shortfalls)
{
    if (run->unwatched_cpus && run_stops_threads(run))
        shortfalls->without_rings++;
    else if (run->unwatched_cpus)
        shortfalls->with_few_rings++;
}

static void note_locked_memory(uint64_t ranks, const char *id, const char *outcome,
                               struct notice **notices)
{
    if (ranks)
        notices_add(notices, id,
                    memory_format("Locked memory was too scarce for %s, so %s.",
                                  quantity_of(ranks, "rank").text, outcome),
                    memory_copy_string("Raise `ulimit -l` for the job."));
}

void notices_add_rank_recorders(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    struct shortfalls shortfalls = {0};
    array_each (member, profile->cluster.members)
        add_run(&member->run, &shortfalls);
    if (!profile->cluster.members)
        add_run(&profile->run, &shortfalls);
    note_locked_memory(shortfalls.without_rings, "no-buffers", "the slower ptrace engine was used",
                       notices);
    note_locked_memory(shortfalls.with_few_rings, "unwatched-cpus",
                       "only the CPUs that each was bound to at its start gave samples", notices);
    if (profile->run.other_jobs)
        notices_add(notices, "other-jobs",
                    memory_copy_string("More than one parallel job ran, and only the processes of "
                                       "the first have ranks."),
                    memory_copy_string("Record one job at a time."));
}
