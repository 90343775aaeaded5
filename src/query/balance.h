// Whether ranks compute evenly, and if not, which one holds the others up. That is the rank with
// the most compute: those with much MPI time are waiting for it. Weights are those of the tally,
// which it borrows. Any thread may call.
#pragma once

#include "query/rank_tally.h"

enum balance_verdict {
    BALANCE_UNJUDGED, // there are no two ranks that work, or the metric is no time
    BALANCE_EVEN,
    BALANCE_NOISE, // they differ, but no more than samples do by chance
    BALANCE_UNEVEN,
    BALANCE_DELAYED, // the others wait for the straggler's I/O or sleep
};

struct balance {
    const struct rank_tally *tally;
    enum balance_verdict verdict;
    const struct tallied_rank *master; // one that only waits, and is left out; or NULL
    size_t worker_count;
    const struct tallied_rank *straggler;
    double mean; // of the workers' compute

    // For a straggler: the share of the other workers' weight, without MPI_Init and MPI_Finalize.
    double others_in_mpi;
    // For BALANCE_DELAYED: the straggler's weight in what delays, and the mean of the others'.
    bool is_delay_io;
    double delay;
    double usual_delay;

    // The rest is only for BALANCE_UNEVEN.
    // Where the straggler has most of what it has beyond the mean of the other workers.
    site_id site;
    double function_share;  // of that excess, in the site's function
    size_t slow_host_ranks; // the workers on the straggler's host, if they all lag; else 0
    double slow_host_ratio; // their mean compute to that of the rest
    // A host with more ranks than CPUs that they ran on; both are 0 if there is none.
    host_id crowded_host;
    uint32_t crowded_ranks;
    uint32_t crowded_cpus;
    double elapsed_ns; // of the query's range
    double saved_ns;   // of that, at best, by even shares
    double stretch;    // of CPU time into elapsed time, by other work on the machine; at least 1
};

struct balance balance_judge(const struct rank_tally *tally);
// "unjudged", "even", "noise", "uneven" or "delayed".
const char *balance_verdict_name(enum balance_verdict verdict);

static inline double balance_compute(const struct tallied_rank *rank)
{
    return (double)rank->common.of[EFFORT_COMPUTE];
}

static inline bool balance_has_straggler(const struct balance *balance)
{
    return balance->verdict == BALANCE_UNEVEN || balance->verdict == BALANCE_DELAYED;
}
