// Sums over the zones and counter values that pass a query's filters. A zone counts where it
// starts, and adds the part of its time that lies in the range and in the zones of --zone.
#pragma once

#include "query/analysis.h"
#include "query/spread.h"

struct zone_tally {
    struct spread spread; // of those that count and whose end was seen, with all their time
    uint64_t unfinished;  // the others that count
    uint64_t total_ns;    // recursion counts once
    uint64_t self_ns;
};

// By name, for free().
struct zone_tally *zone_tally_names(const struct analysis *analysis);

// What no zone covers, on the threads that have zones.
struct zone_gaps {
    uint64_t between_ns; // after a thread's first zone and before its last, without pauses
    uint64_t zoned_ns;   // the rest of that time
    uint64_t samples;    // at any time
    uint64_t zoned_samples;
    uint64_t *by_function; // the samples' self counts, for free()
};

struct zone_gaps zone_tally_gaps(const struct analysis *analysis);

struct value_tally {
    uint64_t count;
    double min;
    double mean; // of the values, however long each held
    double max;
    double last;
};

// By name, for free().
struct value_tally *zone_tally_values(const struct analysis *analysis);

// The time samples; NULL if none were taken.
static inline const struct series *zone_samples(const struct profile *profile)
{
    return profile->heaps || !profile_samples_time(profile) ? NULL : profile->series;
}

// The function that a sample was taken in, before any data mining.
static inline function_id zone_sampled_function(const struct profile_index *index, stack_id stack)
{
    return index->by_function.of_site[index->calls.site[index->calls.leaf[stack]]];
}
