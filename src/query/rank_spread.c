// Ranks are taken one at a time, and each touches only the calls that it made. So the memory is
// that of the events and of the call table, whatever the number of ranks.
#include "query/rank_spread.h"

struct sweep {
    const struct rank_tally *tally;
    bool *is_outermost;    // by call: no caller is of the same function
    uint64_t usual_weight; // of an event
    // Of the rank at hand, and all 0 between two.
    struct cost *weights;   // by call
    bool *is_reached;       // by call
    call_id *reached;       // an array, with callers before what they call
    struct cost *costs;     // by function
    function_id *functions; // an array of those with a cost
};

// A rank's rows lie far apart, so to read them in its turn would miss the cache each time. Most
// events have the usual weight, and are told by their call. Others are told by their row, which is
// counted on from the last call.
static uint32_t tell_event(struct sweep *sweep, size_t row)
{
    const struct analysis *analysis = sweep->tally->analysis;
    uint64_t weight = rank_tally_weight(sweep->tally, row);
    if (!weight)
        return 0;
    sweep->usual_weight = sweep->usual_weight ? sweep->usual_weight : weight;
    return weight == sweep->usual_weight
               ? analysis->calls->leaf[analysis->filter.series->stack[row]]
               : (uint32_t)(analysis->calls->count + row);
}

// The events that count, in order of rank. `ends` is by rank. For free().
static uint32_t *order_events(struct sweep *sweep, size_t *ends)
{
    const struct rank_tally *tally = sweep->tally;
    const struct sample_filter *filter = &tally->analysis->filter;
    const thread_id *threads = filter->series->thread;
    for (size_t row = filter->first; row < filter->end; row++)
        if (tally->rank_of[threads[row]] != NO_RANK)
            ends[tally->rank_of[threads[row]]]++;
    size_t count = 0;
    for (size_t rank = 0; rank < arrlenu(tally->ranks); rank++) {
        count += ends[rank];
        ends[rank] = count - ends[rank];
    }
    uint32_t *events = ALLOCATE(uint32_t, count);
    for (size_t row = filter->first; row < filter->end; row++)
        if (tally->rank_of[threads[row]] != NO_RANK)
            events[ends[tally->rank_of[threads[row]]]++] = tell_event(sweep, row);
    return events;
}

static bool *find_outermost(const struct analysis *analysis)
{
    bool *is_outermost = ALLOCATE(bool, analysis->calls->count);
    AUTO_FREE call_id *until = ALLOCATE(call_id, analysis->index->by_function.count);
    for (call_id call = 1; call < analysis->calls->count; call++) {
        call_id *end = &until[analysis_function(analysis, call)];
        is_outermost[call] = call >= *end;
        *end = MAXIMUM(*end, analysis->calls->end[call]);
    }
    return is_outermost;
}

static void add_event(struct sweep *sweep, uint32_t event)
{
    const struct analysis *analysis = sweep->tally->analysis;
    call_id leaf = event;
    uint64_t weight = sweep->usual_weight;
    if (event >= analysis->calls->count) {
        size_t row = event - analysis->calls->count;
        leaf = analysis->calls->leaf[analysis->filter.series->stack[row]];
        weight = rank_tally_weight(sweep->tally, row);
    }
    if (!leaf)
        return;
    sweep->weights[leaf].self += weight;
    size_t first = arrlenu(sweep->reached);
    for (call_id call = leaf; call && !sweep->is_reached[call];
         call = analysis->calls->parent[call]) {
        sweep->is_reached[call] = true;
        arrput(sweep->reached, call);
    }
    for (size_t end = arrlenu(sweep->reached); first + 1 < end; first++, end--) {
        call_id inner = sweep->reached[first];
        sweep->reached[first] = sweep->reached[end - 1];
        sweep->reached[end - 1] = inner;
    }
}

static void add_totals(struct sweep *sweep)
{
    const struct analysis *analysis = sweep->tally->analysis;
    while (arrlenu(sweep->reached)) {
        call_id call = arrpop(sweep->reached);
        function_id function = analysis_function(analysis, call);
        struct cost own = sweep->weights[call];
        own.total += own.self;
        sweep->costs[function].self += own.self;
        if (sweep->is_outermost[call]) {
            if (!sweep->costs[function].total)
                arrput(sweep->functions, function);
            sweep->costs[function].total += own.total;
        }
        sweep->weights[analysis->calls->parent[call]].total += own.total;
        sweep->weights[call] = (struct cost){0};
        sweep->is_reached[call] = false;
    }
}

static void enter_one(struct rank_extremes *extremes, uint32_t rank, uint64_t weight)
{
    if (!rank || weight < extremes->least) {
        extremes->least = weight;
        extremes->least_rank = rank;
    }
    if (weight > extremes->most) {
        extremes->most = weight;
        extremes->most_rank = rank;
    }
    extremes->sum += weight;
    extremes->next_rank = rank + 1;
}

// The first of the ranks that were passed over stands for them all.
static void catch_up(struct rank_spread *spread, uint32_t rank)
{
    if (spread->self.next_rank == rank)
        return;
    enter_one(&spread->self, spread->self.next_rank, 0);
    enter_one(&spread->total, spread->total.next_rank, 0);
}

static void enter_costs(struct sweep *sweep, uint32_t rank, struct rank_spread *spreads)
{
    array_each (function, sweep->functions) {
        catch_up(&spreads[*function], rank);
        enter_one(&spreads[*function].self, rank, sweep->costs[*function].self);
        enter_one(&spreads[*function].total, rank, sweep->costs[*function].total);
        sweep->costs[*function] = (struct cost){0};
    }
    array_clear(sweep->functions);
}

struct rank_spread *rank_spread_find(const struct rank_tally *tally)
{
    const struct analysis *analysis = tally->analysis;
    size_t function_count = analysis->index->by_function.count;
    uint32_t rank_count = (uint32_t)arrlenu(tally->ranks);
    AUTO_FREE size_t *ends = ALLOCATE(size_t, rank_count);
    AUTO_FREE bool *is_outermost = find_outermost(analysis);
    AUTO_FREE struct cost *weights = ALLOCATE(struct cost, analysis->calls->count);
    AUTO_FREE bool *is_reached = ALLOCATE(bool, analysis->calls->count);
    AUTO_FREE struct cost *costs = ALLOCATE(struct cost, function_count);
    struct sweep sweep = {tally, is_outermost, .weights = weights, is_reached, .costs = costs};
    AUTO_FREE uint32_t *events = order_events(&sweep, ends);
    struct rank_spread *spreads = ALLOCATE(struct rank_spread, function_count);
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        for (size_t i = rank ? ends[rank - 1] : 0; i < ends[rank]; i++)
            add_event(&sweep, events[i]);
        add_totals(&sweep);
        enter_costs(&sweep, rank, spreads);
    }
    for (function_id id = 0; id < function_count; id++)
        catch_up(&spreads[id], rank_count);
    arrfree(sweep.reached);
    arrfree(sweep.functions);
    return spreads;
}
