// The groups are visited from the callers down. Each has received its cost in shares, one for each
// stack that leads to it, and deals those out to its rows. Dealing every share to every row would
// multiply the stacks at each level, so only parts of some weight are dealt in proportion. The
// crumbs that remain go whole to the rows that still lack some, which adds one part for each row.
#include "formats/callgrind/apportion.h"

enum {
    GRAINS = 1 << 14, // a part that is less than the total divided by this is a crumb
    BASE_PARTS = 1 << 20,
    PARTS_FOR_EACH_ROW = 16,
    MOST_DEPTH = 4096,
};

typedef unsigned __int128 wide;

struct share {
    uint64_t weight;
    uint64_t left;
    node_id caller;
    uint32_t entry; // the place that was called; 0 if none is known
    uint32_t depth;
};

struct demand {
    uint64_t weight;
    uint64_t left;
    uint32_t row;
};

struct dealer {
    const struct apportioning *job;
    struct series *series;
    uint64_t *flows;       // by row: its cost, made to fit what lies below it
    struct share **shares; // by group: an array
    uint64_t grain;
    int64_t parts_left;
};

static uint32_t group_at(const struct apportioning *job, uint32_t place)
{
    return job->groups->of_function[job->graph->places[place].function];
}

static uint64_t claim_of(const struct dealer *dealer, const uint64_t *costs, uint32_t call)
{
    const struct call_graph *graph = dealer->job->graph;
    return graph->calls_lack_costs ? graph->rows[call].calls : costs[call];
}

// A file's inclusive costs need not add up: callgrind overstates a call at which it writes a part,
// and clocks are rounded. So what a group really holds is divided among the calls of it, in their
// proportion. What they fall short of had no caller, as at the start of a thread.
// Calls that have no costs divide all of it, in the proportion of their counts.
static void fit_calls(struct dealer *dealer, const uint64_t *costs, uint32_t group)
{
    const struct row_lists *own = &dealer->job->groups->own;
    const struct row_lists *incoming = &dealer->job->groups->incoming;
    uint64_t held = 0;
    wide called = 0;
    for (uint32_t i = own->first[group]; i < own->first[group + 1]; i++) {
        uint32_t row = own->rows[i];
        if (!dealer->job->graph->rows[row].target)
            dealer->flows[row] = costs[row];
        held += dealer->flows[row];
    }
    for (uint32_t i = incoming->first[group]; i < incoming->first[group + 1]; i++)
        called += claim_of(dealer, costs, incoming->rows[i]);
    wide whole = dealer->job->graph->calls_lack_costs ? called : MAXIMUM(held, called);
    for (uint32_t i = incoming->first[group]; whole && i < incoming->first[group + 1]; i++) {
        uint32_t row = incoming->rows[i];
        dealer->flows[row] = (uint64_t)((wide)held * claim_of(dealer, costs, row) / whole);
        held -= dealer->flows[row];
        whole -= claim_of(dealer, costs, row);
    }
    if (held)
        arrput(dealer->shares[group], (struct share){held});
}

static void deal_part(struct dealer *dealer, struct share *share, struct demand *demand,
                      uint64_t weight)
{
    const struct apportioning *job = dealer->job;
    const struct call_graph *graph = job->graph;
    struct graph_row row = graph->rows[demand->row];
    uint32_t function = graph->places[row.place].function;
    share->left -= weight;
    demand->left -= weight;
    dealer->parts_left--;

    node_id node = share->caller;
    uint32_t depth = share->depth + 1;
    if (share->entry && graph->places[share->entry].function != function) {
        node = stack_builder_node(job->builder, node, job->frames[share->entry]);
        node = stack_builder_node(job->builder, node, job->frames[0]);
        depth += 2;
    }
    node = stack_builder_node(job->builder, node, job->frames[row.place]);
    if (row.target)
        arrput(dealer->shares[group_at(job, row.target)],
               ((struct share){weight, .caller = node, .entry = row.target, .depth = depth}));
    else
        series_add_weighted(dealer->series, 0, stack_builder_stack(job->builder, node),
                            job->threads[graph->functions[function].thread], 0, weight);
}

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->caller, b->caller);
}

static int compare_demands(const void *left, const void *right)
{
    const struct demand *a = left;
    const struct demand *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->row, b->row);
}

// Merges the shares that are too deep into one whose callers are cut off. Once the parts are used
// up, so are all but the heaviest.
static void limit_shares(struct dealer *dealer, struct share **shares)
{
    array_sort(*shares, compare_shares);
    struct share cut = {.depth = 1};
    size_t kept = 0;
    array_each (share, *shares) {
        if (share->depth >= MOST_DEPTH || (kept && dealer->parts_left < 0))
            cut.weight += share->weight;
        else
            (*shares)[kept++] = *share;
    }
    if (!cut.weight)
        return;
    cut.caller = stack_builder_node(dealer->job->builder, 0, FRAME_TRUNCATED);
    arrsetlen(*shares, kept);
    arrput(*shares, cut);
}

static void deal_group(struct dealer *dealer, uint32_t group)
{
    const struct row_lists *own = &dealer->job->groups->own;
    AUTO_ARRAY struct share *shares = dealer->shares[group];
    AUTO_ARRAY struct demand *demands = NULL;
    uint64_t total = 0;
    for (uint32_t i = own->first[group]; i < own->first[group + 1]; i++) {
        uint64_t flow = dealer->flows[own->rows[i]];
        if (flow)
            arrput(demands, ((struct demand){flow, flow, own->rows[i]}));
        total += flow;
    }
    if (!total)
        return;
    limit_shares(dealer, &shares);
    array_sort(demands, compare_demands);
    array_each (share, shares) {
        share->left = share->weight;
        array_each (demand, demands) {
            uint64_t weight = (uint64_t)((wide)share->weight * demand->weight / total);
            if (weight < dealer->grain)
                break;
            deal_part(dealer, share, demand, weight);
        }
    }
    // Shares and demands have the same sum, so they run out together.
    struct demand *demand = demands;
    array_each (share, shares) {
        while (share->left) {
            if (demand->left)
                deal_part(dealer, share, demand, MINIMUM(share->left, demand->left));
            else
                demand++;
        }
    }
}

void apportion_costs(const struct apportioning *job, const uint64_t *costs, struct series *series)
{
    size_t row_count = arrlenu(job->graph->rows);
    uint64_t total = 0;
    for (size_t row = 1; row < row_count; row++)
        total += job->graph->rows[row].target ? 0 : costs[row];
    struct dealer dealer = {
        job,
        series,
        .flows = ALLOCATE(uint64_t, row_count),
        .shares = ALLOCATE(struct share *, job->groups->count),
        .grain = total / GRAINS + 1,
        .parts_left = BASE_PARTS + PARTS_FOR_EACH_ROW * (int64_t)row_count,
    };
    for (uint32_t group = 1; group < job->groups->count; group++)
        fit_calls(&dealer, costs, group);
    for (uint32_t group = job->groups->count; --group > 0;)
        deal_group(&dealer, group);
    free(dealer.flows);
    free(dealer.shares);
}
