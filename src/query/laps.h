// The frames of one process (model/zones.h calls them laps), and what a typical one is like.
#pragma once

#include "query/zone_sweep.h"
#include "query/zone_tally.h"

struct lap_set {
    process_id process;
    uint32_t *rows; // an array, in order of time
    struct spread spread;
    uint64_t spike_count;
    // Typical frames are the middle half by duration.
    uint64_t shortest_typical_ns;
    uint64_t longest_typical_ns;
};

// An array with a set for each process that has a thread which passes the filters, of its frames
// that start in the time range. --frame does not narrow them: it needs others to compare with.
struct lap_set *laps_find_sets(const struct analysis *analysis);
void laps_free_sets(struct lap_set **sets);

static inline bool laps_is_spike(const struct lap_set *set, const struct lap *lap)
{
    return lap->duration_ns > set->spread.median_ns + set->spread.median_ns / 2;
}

// Where a frame's time went, on the threads of its process that pass the filters, or the mean of
// that over several frames.
struct lap_costs {
    uint64_t lap_count;
    uint64_t duration_ns;
    uint64_t *zone_ns;     // self times by name; ZONE_OUTSIDE is of the thread that marks frames
    uint64_t *function_ns; // self times from samples, by function
    uint64_t sample_count; // of all the frames together
    // Of the thread that marks frames, whatever the filters.
    uint64_t running_ns; // measured in a trace, or else from samples
    uint64_t ready_ns;   // only in a trace
};

struct lap_costs laps_measure_one(const struct analysis *analysis, const struct lap_set *set,
                                  uint32_t row);
// Of the typical frames other than `except`, which may be NULL.
struct lap_costs laps_measure_typical(const struct analysis *analysis, const struct lap_set *set,
                                      const struct lap *except);
void lap_costs_deinit(struct lap_costs *costs);

// The zone whose self time exceeds that in a typical frame by most, on the threads that mark frames
// or else those that the query names. `excess_ns` is 0 for none.
struct lap_growth {
    mark_name_id name;
    uint64_t excess_ns;
};

// Fills in `growths`, which is by row of all frames, for those of the set.
void laps_find_growths(const struct analysis *analysis, const struct lap_set *set,
                       struct lap_growth *growths);
