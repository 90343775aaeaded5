#include "query/analysis.h"

#include "base/array.h"
#include "base/parse.h"
#include "query/filter_sums.h"
#include "query/mining.h"

enum { LOOK_AHEAD = 32 };

static struct error *mine(struct analysis *analysis)
{
    array_each (step, analysis->query->mining) {
        struct call_table result;
        struct error *mismatch = mining_apply(analysis->index, step, analysis->calls, &result);
        call_table_deinit(&analysis->mined);
        analysis->mined = result;
        analysis->calls = &analysis->mined;
        // Charging a library that happened to get no samples is no mistake; an empty focus is.
        analysis->lacks_focus = mismatch && step->kind == MINING_FOCUS;
        if (analysis->lacks_focus)
            return mismatch;
        if (mismatch)
            arrput(analysis->mismatches, mismatch);
    }
    return NULL;
}

// By stack, in events, nanoseconds or bytes.
static uint64_t *sum_by_stack(const struct analysis *analysis)
{
    const struct sample_filter *filter = &analysis->filter;
    size_t stack_count = analysis->calls->stack_count;
    uint64_t *sums = ALLOCATE(uint64_t, stack_count);
    const stack_id *stacks = filter->series->stack;
    size_t first = filter->first, end = filter->end, all = arrlenu(stacks);
    if (!filter_counts_by_thread_alone(filter) || query_picks_tasks(analysis->query) ||
        end - first < all / 2 || !analysis->index->stack_counts[analysis->metric.series]) {
        filter_sum_by(filter, stacks, sums);
        return sums;
    }
    // A wide time range leaves out less than it takes in.
    const uint32_t *counts = analysis->index->stack_counts[analysis->metric.series];
    for (size_t stack = 0; stack < stack_count; stack++)
        sums[stack] = counts[stack];
    for (size_t row = 0; row < first; row++)
        sums[stacks[row]]--;
    for (size_t row = end; row < all; row++)
        sums[stacks[row]]--;
    return sums;
}

static void weigh_stacks(struct analysis *analysis, const uint64_t *counts)
{
    const struct call_table *calls = analysis->calls;
    uint64_t *weights = ALLOCATE(uint64_t, calls->count + 1);
    analysis->site_self = ALLOCATE(uint64_t, arrlenu(analysis->index->site_frames));
    for (size_t stack = 1; stack < calls->stack_count; stack++) {
        // Leaves lie all over tables that no cache holds.
        call_id later = calls->leaf[MINIMUM(stack + LOOK_AHEAD, calls->stack_count - 1)];
        later = later == CALL_DROPPED ? 0 : later;
        __builtin_prefetch(&weights[later + 1], 1);
        __builtin_prefetch(&calls->site[later]);
        call_id leaf = calls->leaf[stack];
        analysis->drops_stacks |= leaf == CALL_DROPPED;
        if (leaf == CALL_DROPPED || !counts[stack])
            continue;
        weights[leaf + 1] += counts[stack] * analysis->metric.per_event;
        analysis->site_self[calls->site[leaf]] += counts[stack] * analysis->metric.per_event;
    }
    uint64_t sum = 0;
    for (size_t call = 1; call <= calls->count; call++)
        weights[call] = sum += weights[call];
    analysis->weight_before = weights;
    analysis->total = sum;
}

static void weigh(struct analysis *analysis)
{
    AUTO_FREE uint64_t *counts = sum_by_stack(analysis);
    weigh_stacks(analysis, counts);
}

static void drop_weights(struct analysis *analysis)
{
    filter_deinit(&analysis->filter);
    free(analysis->weight_before);
    free(analysis->site_self);
    analysis->weight_before = analysis->site_self = NULL;
    analysis->filter = (struct sample_filter){0};
}

struct error *analysis_reweigh(struct analysis *analysis, const struct query *query)
{
    const struct profile *profile = analysis->index->profile;
    drop_weights(analysis);
    analysis->query = query;
    TRY(metric_find(profile, query, &analysis->metric));
    TRY(metric_filter(&analysis->metric, profile, query, &analysis->filter));
    if (analysis->metric.blocks)
        TRY(blocks_find_heap(profile, query, &analysis->heap));
    analysis->metric.is_estimate = analysis->heap && analysis->heap->sample_bytes;
    weigh(analysis);
    return NULL;
}

struct error *analysis_init(struct analysis *analysis, const struct profile_index *index,
                            const struct query *query)
{
    *analysis = (struct analysis){.index = index, .query = query, .calls = &index->calls};
    TRY(mine(analysis));
    return analysis_reweigh(analysis, query);
}

struct error *analysis_init_beside(struct analysis *analysis, const struct analysis *main,
                                   struct metric metric)
{
    *analysis = (struct analysis){main->index, main->query, metric, .calls = main->calls};
    TRY(metric_filter(&metric, main->index->profile, main->query, &analysis->filter));
    weigh(analysis);
    return NULL;
}

void analysis_init_by_stack(struct analysis *analysis, const struct analysis *main,
                            const uint64_t *sums)
{
    *analysis = (struct analysis){main->index, main->query, {.per_event = 1}, .calls = main->calls};
    weigh_stacks(analysis, sums);
}

static bool can_have_kinds(const struct analysis *analysis)
{
    if (!analysis->heap)
        return filter_has_kinds(analysis->query, analysis->filter.series->type);
    bool has_mappings = analysis->heap - analysis->index->profile->heaps == HEAP_MAPPINGS;
    array_each (kind, analysis->query->kinds)
        if ((strcmp(*kind, "mmap") == 0 || strcmp(*kind, "brk") == 0) == has_mappings)
            return true;
    return false;
}

bool analysis_misses(const struct analysis *analysis)
{
    const struct run *run = &analysis->index->profile->run;
    return !analysis->total && (analysis->lacks_focus || analysis->query->cpus ||
                                (analysis->query->kinds && !can_have_kinds(analysis)) ||
                                (run->complete && analysis->query->from_ns > run->elapsed_ns));
}

void analysis_deinit(struct analysis *analysis)
{
    drop_weights(analysis);
    call_table_deinit(&analysis->mined);
    array_each (mismatch, analysis->mismatches)
        error_free(*mismatch);
    arrfree(analysis->mismatches);
    *analysis = (struct analysis){0};
}

// Each call covers a stretch of the running sum of weights, and recursion covers one twice.
struct running_total {
    uint64_t total;
    uint64_t counted_until;
};

struct cost *analysis_costs(const struct analysis *analysis, const struct grouping *grouping)
{
    AUTO_FREE struct running_total *sums = ALLOCATE(struct running_total, grouping->count);
    const struct call_table calls = *analysis->calls;
    const uint64_t *before = analysis->weight_before;
    const uint32_t *key_of = grouping->of_site;
    for (call_id call = 1; call < calls.count; call++) {
        struct running_total *sum = &sums[key_of[calls.site[call]]];
        uint64_t start = MAXIMUM(before[call], sum->counted_until);
        sum->counted_until = MAXIMUM(before[calls.end[call]], start);
        sum->total += sum->counted_until - start;
    }
    AUTO_FREE uint64_t *self = analysis_self_costs(analysis, grouping);
    struct cost *costs = ALLOCATE(struct cost, grouping->count);
    for (size_t key = 0; key < grouping->count; key++)
        costs[key] = (struct cost){self[key], sums[key].total};
    return costs;
}

uint64_t *analysis_self_costs(const struct analysis *analysis, const struct grouping *grouping)
{
    uint64_t *costs = ALLOCATE(uint64_t, grouping->count);
    for (site_id site = 0; site < arrlenu(grouping->of_site); site++)
        costs[grouping->of_site[site]] += analysis->site_self[site];
    return costs;
}

call_id *analysis_calls_of(const struct analysis *analysis, const bool *chosen)
{
    const function_id *function_of = analysis->index->by_function.of_site;
    AUTO_FREE bool *is_chosen = ALLOCATE(bool, arrlenu(function_of));
    for (site_id site = 0; site < arrlenu(function_of); site++)
        is_chosen[site] = chosen[function_of[site]];
    call_id *found = NULL;
    const site_id *sites = analysis->calls->site;
    for (call_id call = 1, count = (call_id)analysis->calls->count; call < count; call++)
        if (is_chosen[sites[call]] && analysis_total(analysis, call))
            arrput(found, call);
    return found;
}

struct cost *analysis_callers(const struct analysis *analysis, const call_id *calls)
{
    size_t count = analysis->index->by_function.count;
    struct cost *costs = ALLOCATE(struct cost, count);
    AUTO_FREE call_id *counted_until = ALLOCATE(call_id, count);
    array_each (call, calls) {
        call_id parent = analysis->calls->parent[*call];
        function_id caller = parent ? analysis_function(analysis, parent) : 0;
        if (parent)
            analysis_add_call(analysis, *call, &costs[caller], &counted_until[caller]);
    }
    return costs;
}

// The children of a call that are still to come.
struct siblings {
    call_id next;
    call_id end;
};

// Recursion is told by the order of rows, so the children of nested calls must be taken in that
// order too.
struct cost *analysis_callees(const struct analysis *analysis, const call_id *calls)
{
    size_t count = analysis->index->by_function.count;
    struct cost *costs = ALLOCATE(struct cost, count);
    AUTO_FREE call_id *counted_until = ALLOCATE(call_id, count);
    AUTO_ARRAY struct siblings *open = NULL;
    const call_id *end = analysis->calls->end;
    for (size_t i = 0; i <= arrlenu(calls); i++) {
        call_id limit = i < arrlenu(calls) ? calls[i] : end[0];
        while (arrlenu(open) && arrlast(open).next <= limit) {
            call_id child = arrlast(open).next;
            function_id callee = analysis_function(analysis, child);
            analysis_add_call(analysis, child, &costs[callee], &counted_until[callee]);
            if ((arrlast(open).next = end[child]) == arrlast(open).end)
                arrsetlen(open, arrlenu(open) - 1);
        }
        if (i < arrlenu(calls) && limit + 1 < end[limit])
            arrput(open, ((struct siblings){limit + 1, end[limit]}));
    }
    return costs;
}

static uint64_t whole_of_heap(const struct analysis *analysis)
{
    const struct profile_index *index = analysis->index;
    const struct heap_totals *totals = &index->heaps[analysis->heap - index->profile->heaps];
    const struct block_sum sums[BLOCK_SET_COUNT] = {
        [BLOCKS_ALLOCATED] = totals->allocated,
        [BLOCKS_SHORT_LIVED] = totals->short_lived,
        [BLOCKS_LEAKED] = totals->leaked,
        // What is live at some moment is no part of what is live at the end.
        [BLOCKS_LIVE] = {.bytes =
                             analysis->query->has_end ? totals->peak_bytes : totals->leaked.bytes},
        [BLOCKS_AT_PEAK] = {.bytes = totals->peak_bytes},
        [BLOCKS_FREED] = {.count = totals->frees},
    };
    return metric_weigh(&analysis->metric, sums[analysis->metric.blocks]);
}

uint64_t analysis_sample_weight(const struct analysis *analysis)
{
    const struct series *series = analysis->filter.series;
    bool has_samples = analysis->filter.is_weighted && !counting_has_sums(&series->counting);
    uint64_t count = has_samples ? series_count(series) : 0;
    return MAXIMUM(count ? series->weight / count : analysis->metric.per_event, 1U);
}

uint64_t analysis_whole(const struct analysis *analysis)
{
    if (analysis->heap)
        return whole_of_heap(analysis);
    const struct series *series = analysis->filter.series;
    if (analysis->filter.is_weighted)
        return series->weight;
    if (!analysis->filter.is_timed)
        return series_count(series) * analysis->metric.per_event;
    uint64_t sum_ns = 0;
    for (size_t row = 0, count = series_count(series); row < count; row++)
        sum_ns += series->duration_ns[row];
    return sum_ns;
}

uint64_t *analysis_by_thread(const struct analysis *analysis)
{
    const struct sample_filter *filter = &analysis->filter;
    uint64_t *weights = ALLOCATE(uint64_t, arrlenu(analysis->index->profile->threads));
    for (size_t row = filter->first; row < filter->end; row++)
        weights[filter->series->thread[row]] += analysis_weight(analysis, row);
    return weights;
}

uint64_t *analysis_by_cpu(const struct analysis *analysis)
{
    const struct sample_filter *filter = &analysis->filter;
    uint64_t *weights = ALLOCATE(uint64_t, PARSE_MAX_CPU + 1);
    for (size_t row = filter->first; row < filter->end; row++)
        if (filter->series->type != SERIES_WALL || filter->series->kind[row] == WAIT_STATE_COUNT)
            weights[filter->series->cpu[row]] += analysis_weight(analysis, row);
    return weights;
}
