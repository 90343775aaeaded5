#include "query/heap_sites.h"

// By call, for free().
static uint32_t *find_depths(const struct call_table *calls)
{
    uint32_t *depths = ALLOCATE(uint32_t, calls->count);
    for (call_id call = 1; call < calls->count; call++)
        depths[call] = depths[calls->parent[call]] + 1;
    return depths;
}

struct error *heap_sites_init(struct heap_sites *sites, const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    const struct call_table *calls = analysis->calls;
    *sites = (struct heap_sites){analysis->heap};
    TRY(blocks_require(profile));
    TRY(blocks_init(&sites->blocks, profile, sites->heap, analysis->query));
    sites->origins = ALLOCATE(struct origin_site, arrlenu(profile->origins));
    sites->found = wrappers_find_sites(analysis);
    AUTO_FREE uint32_t *depths = find_depths(calls);
    for (origin_id id = 1; id < arrlenu(profile->origins); id++) {
        struct origin origin = profile->origins[id];
        uint32_t site = sites->found.of_origin[id];
        if (!site || !origin_makes_block(origin.kind) ||
            !blocks_origin_has(&sites->blocks, id, ORIGIN_PASSES))
            continue;
        bool is_new = blocks_origin_has(&sites->blocks, id, ORIGIN_IS_NEW);
        sites->origins[id] =
            (struct origin_site){site, is_new ? depths[calls->leaf[origin.stack]] : 0};
    }
    return NULL;
}

void heap_sites_deinit(struct heap_sites *sites)
{
    blocks_deinit(&sites->blocks);
    free(sites->origins);
    wrappers_free_sites(&sites->found);
    *sites = (struct heap_sites){0};
}

uint64_t *heap_sites_weigh(const struct heap_sites *sites, const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    AUTO_FREE uint32_t *site_of_stack = ALLOCATE(uint32_t, arrlenu(profile->stacks));
    for (origin_id id = 1; id < arrlenu(profile->origins); id++)
        if (sites->found.of_origin[id])
            site_of_stack[profile->origins[id].stack] = sites->found.of_origin[id];
    uint64_t *weights = ALLOCATE(uint64_t, heap_sites_count(sites));
    const struct sample_filter *filter = &analysis->filter;
    for (size_t row = filter->first; row < filter->end; row++)
        weights[site_of_stack[filter->series->stack[row]]] += analysis_weight(analysis, row);
    return weights;
}

uint32_t *heap_sites_rank(const struct heap_sites *sites, const uint64_t *scores, size_t most)
{
    uint32_t *ranked = NULL;
    for (uint32_t site = 1; site < heap_sites_count(sites); site++) {
        if (!scores[site])
            continue;
        size_t place = arrlenu(ranked);
        arrput(ranked, site);
        for (; place && scores[ranked[place - 1]] < scores[site]; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = site;
        if (arrlenu(ranked) > most)
            arrsetlen(ranked, most);
    }
    return ranked;
}

uint32_t *heap_sites_layers(const struct heap_sites *sites, const uint32_t *ranked)
{
    uint32_t *layers = ALLOCATE(uint32_t, heap_sites_count(sites));
    for (size_t site = 0; site < heap_sites_count(sites); site++)
        layers[site] = (uint32_t)arrlenu(ranked);
    for (uint32_t place = 0; place < arrlenu(ranked); place++)
        layers[ranked[place]] = place;
    return layers;
}
