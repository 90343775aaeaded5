// The weight of an analysis by rank and by effort, from one pass over its events. Where a recording
// has ranks, processes without one, such as the launcher, are left out. It borrows the analysis.
// Once made, any number of threads may read it.
#pragma once

#include "query/analysis.h"
#include "query/efforts.h"

// Of a thread that is left out.
#define NO_RANK UINT32_MAX

struct effort_split {
    uint64_t of[EFFORT_COUNT];
};

struct tallied_rank {
    uint32_t number;
    host_id host;
    struct effort_split split;
    uint32_t threads;        // that have any weight
    uint64_t busiest_thread; // its compute
    bool is_cut;             // its recording stops within the query's range
    bool is_left_out;        // and so early that it cannot be compared with the others
    // What ranks are compared by: the weight before the tally's `common_end_ns`.
    struct effort_split common;
    uint64_t asleep;    // the part of EFFORT_OTHER there that is blocked
    uint64_t bracketed; // the part of EFFORT_MPI there in MPI_Init and MPI_Finalize
};

struct rank_tally {
    const struct analysis *analysis;
    struct efforts efforts;
    // An array by number, of those that the filters admit, be it without any weight. For a
    // recording without ranks, one row stands for all.
    struct tallied_rank *ranks;
    uint32_t *rank_of;              // by thread: a row of `ranks`, or NO_RANK
    struct effort_split *of_thread; // by thread
    uint64_t *of_stack;             // by stack
    uint32_t *cpus_of_host;         // by host: how many of its CPUs the ranks were seen on
    struct effort_split all;
    struct effort_split unsure; // the part of that (struct stack_effort)
    uint64_t unknown_mpi;       // the part under MPI_CALL_UNKNOWN
    uint64_t unranked;          // what was left out for want of a rank
    // Where a job was cut as a whole, the end of the time that all ranks have; else UINT64_MAX.
    uint64_t common_end_ns;
    size_t cut_count;      // of `ranks`
    size_t left_out_count; // of those
    size_t missing_count;  // of the job's ranks; 0 if the query picks its own
};

void rank_tally_init(struct rank_tally *tally, const struct analysis *analysis);
void rank_tally_deinit(struct rank_tally *tally);

uint64_t effort_split_total(const struct effort_split *split);

// What a row of the series, from the filter's first to before its end, adds to the tally.
static inline uint64_t rank_tally_weight(const struct rank_tally *tally, size_t row)
{
    const struct series *series = tally->analysis->filter.series;
    return tally->rank_of[series->thread[row]] == NO_RANK ||
                   tally->efforts.of_stack[series->stack[row]].effort == EFFORT_NONE
               ? 0
               : analysis_weight(tally->analysis, row);
}

// The part of that before `common_end_ns`.
uint64_t rank_tally_common_weight(const struct rank_tally *tally, size_t row);

// By call of the analysis, for free(): the innermost call in the user's code that leads to it, or
// else the innermost outside the kernel.
call_id *rank_tally_find_payers(const struct rank_tally *tally);

// The site that answers for a stack: that of its payer.
static inline site_id rank_tally_site(const struct rank_tally *tally, const call_id *payers,
                                      stack_id stack)
{
    const struct call_table *calls = tally->analysis->calls;
    return calls->site[payers[calls->leaf[stack]]];
}

struct line_split {
    struct effort_split split;
    uint16_t mpi_call; // the heaviest
};

// By row of the index's `lines`, for free(). Each stack counts for its rank_tally_site().
struct line_split *rank_tally_by_line(const struct rank_tally *tally);
// For free(): `count` steps from `from_ns` on. A span is shared out among those that it touches.
struct effort_split *rank_tally_by_time(const struct rank_tally *tally, uint64_t from_ns,
                                        uint64_t step_ns, size_t count);
