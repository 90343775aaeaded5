// A query applied to a profile: the mined call table with a weight on each row. It borrows the
// index and the query. Once made, any number of threads may read it.
#pragma once

#include "query/filter.h"
#include "query/index.h"
#include "query/metric.h"

struct cost {
    uint64_t self;
    uint64_t total; // of the stacks that hold it, each counted once however often it recurs
};

struct analysis {
    const struct profile_index *index;
    const struct query *query;
    struct metric metric;
    const struct heap *heap; // NULL unless it is of a malloc trace
    struct sample_filter filter;
    const struct call_table *calls;
    struct call_table mined;
    uint64_t *weight_before; // by call: the self weights of all rows before it
    uint64_t *site_self;     // by site
    uint64_t total;
    bool drops_stacks;
    bool lacks_focus;          // no stack has the function of a --focus
    struct error **mismatches; // mining steps that matched nothing, and so did nothing
};

// Deinit it after an error too.
struct error *analysis_init(struct analysis *analysis, const struct profile_index *index,
                            const struct query *query);
// The same query and data mining as `main`, which it borrows, by another metric of samples.
struct error *analysis_init_beside(struct analysis *analysis, const struct analysis *main,
                                   struct metric metric);
// The calls of `main`, which it borrows, with other weights, given by stack. It has no filter.
void analysis_init_by_stack(struct analysis *analysis, const struct analysis *main,
                            const uint64_t *sums);
// Moves to a query that has the same data mining, which is not done again.
struct error *analysis_reweigh(struct analysis *analysis, const struct query *query);
void analysis_deinit(struct analysis *analysis);
// Whether the query aims past the recording, so that a total of 0 tells nothing of the program.
bool analysis_misses(const struct analysis *analysis);

static inline uint64_t analysis_self(const struct analysis *analysis, call_id call)
{
    return analysis->weight_before[call + 1] - analysis->weight_before[call];
}

static inline uint64_t analysis_total(const struct analysis *analysis, call_id call)
{
    return analysis->weight_before[analysis->calls->end[call]] - analysis->weight_before[call];
}

static inline function_id analysis_function(const struct analysis *analysis, call_id call)
{
    return analysis->index->by_function.of_site[analysis->calls->site[call]];
}

// Adds a call to a cost. `counted_until` is the end of the last subtree that the cost took in:
// anything inside that is recursion.
static inline void analysis_add_call(const struct analysis *analysis, call_id call,
                                     struct cost *cost, call_id *counted_until)
{
    call_id end = analysis->calls->end[call];
    bool is_outermost = call >= *counted_until;
    cost->self += analysis_self(analysis, call);
    cost->total += is_outermost ? analysis_total(analysis, call) : 0;
    *counted_until = MAXIMUM(*counted_until, end);
}

// What a row of the series, from the filter's first to before its end, adds to the result.
static inline uint64_t analysis_weight(const struct analysis *analysis, size_t row)
{
    if (analysis->drops_stacks &&
        !call_table_keeps(analysis->calls, analysis->filter.series->stack[row]))
        return 0;
    return filter_weight(&analysis->filter, row) * analysis->metric.per_event;
}

// What one sample weighs, on average; at least 1.
uint64_t analysis_sample_weight(const struct analysis *analysis);
// The total that the metric has without filters and data mining. For the bytes live at a given
// time, the peak.
uint64_t analysis_whole(const struct analysis *analysis);

// The calls with any weight of the functions that are `chosen`, in order, as an array.
call_id *analysis_calls_of(const struct analysis *analysis, const bool *chosen);

// Each of these returns a table for free().

// By the grouping's keys.
struct cost *analysis_costs(const struct analysis *analysis, const struct grouping *grouping);
// The same, for less work where only self costs are needed.
uint64_t *analysis_self_costs(const struct analysis *analysis, const struct grouping *grouping);
// By function: what each direct caller, or callee, of `calls` accounts for. `self` is the part
// spent in the called function's own code.
struct cost *analysis_callers(const struct analysis *analysis, const call_id *calls);
struct cost *analysis_callees(const struct analysis *analysis, const call_id *calls);
uint64_t *analysis_by_thread(const struct analysis *analysis);
// For all CPU numbers up to PARSE_MAX_CPU. Waits are on none.
uint64_t *analysis_by_cpu(const struct analysis *analysis);
