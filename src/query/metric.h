// What stacks are weighed by.
#pragma once

#include "base/error.h"
#include "query/blocks.h"

enum metric_unit { METRIC_COUNT, METRIC_NS, METRIC_BYTES };

struct metric {
    const char *name;
    const char *title; // for a menu
    const char *noun;  // what a weight counts; NULL if that is nanoseconds
    size_t series;
    uint64_t per_event;   // the weight of an event, or of a nanosecond of it
    uint64_t ns_per_unit; // the time that a weight of 1 stands for; 0 for a plain count
    enum metric_unit unit;
    enum block_set blocks;           // those that it weighs, in a malloc trace
    bool is_estimate;                // their heap is sampled
    const struct counting *counting; // of the event whose weights it sums, or NULL
};

// "count", "ns" or "bytes".
const char *metric_unit_name(enum metric_unit unit);

// The metrics that a profile has, as an array; the first is the default.
struct metric *metric_list(const struct profile *profile);
// That of a counted event. It borrows from the series.
struct metric metric_of_counted(const struct profile *profile, const struct series *series);
// A metric of a malloc trace; NULL if `name` is none.
const struct metric *metric_of_blocks(const char *name);
// The one that the query names, or else the first that has one of its kinds, or else the default.
struct error *metric_find(const struct profile *profile, const struct query *query,
                          struct metric *metric);
// As filter_init(), for the metric's series and with its way to weigh. For a metric of blocks
// that is a derived series of origins.
struct error *metric_filter(const struct metric *metric, const struct profile *profile,
                            const struct query *query, struct sample_filter *filter);
// The blocks that a metric of a malloc trace weighs. Deinit the choice after an error too.
struct error *metric_choose_blocks(const struct metric *metric, const struct profile *profile,
                                   const struct query *query, struct block_choice *choice);

static inline uint64_t metric_weigh(const struct metric *metric, struct block_sum sum)
{
    return metric->unit == METRIC_BYTES ? sum.bytes : sum.count;
}

// A weight in words, for free(): "12 samples", "3 faults", "1.20 s", "41.0 KB".
char *metric_describe(const struct metric *metric, uint64_t weight);
