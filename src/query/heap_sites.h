// Where the blocks of a heap come from under a query's filters and data mining, for the charts. It
// borrows the profile. Once made, any number of threads may read it.
#pragma once

#include "query/wrappers.h"

struct origin_site {
    uint32_t site;  // 1 + a row of `found`; 0 if the query leaves it out
    uint32_t depth; // of its mined stack; 0 if it is left out, or is no new allocation
};

struct heap_sites {
    const struct heap *heap;
    struct block_choice blocks;  // those that start in the time range, which bears on nothing else
    struct origin_site *origins; // by origin
    struct allocation_sites found;
};

// Deinit it after an error too.
struct error *heap_sites_init(struct heap_sites *sites, const struct analysis *analysis);
void heap_sites_deinit(struct heap_sites *sites);

// With the placeholder 0.
static inline size_t heap_sites_count(const struct heap_sites *sites)
{
    return arrlenu(sites->found.rows) + 1;
}

// By site, for free(): what the analysis, which they were made from, weighs.
uint64_t *heap_sites_weigh(const struct heap_sites *sites, const struct analysis *analysis);
// The sites with the highest scores above 0, the highest first, as an array.
uint32_t *heap_sites_rank(const struct heap_sites *sites, const uint64_t *scores, size_t most);
// By site, for free(): its place in the array `ranked`, or the place after the last.
uint32_t *heap_sites_layers(const struct heap_sites *sites, const uint32_t *ranked);

// These are for a row of the heap.

static inline const struct origin_site *heap_sites_of(const struct heap_sites *sites, size_t row)
{
    bool passes = blocks_is_in_zones(&sites->blocks, row);
    return &sites->origins[passes ? packed_get(&sites->heap->origin, row) : 0];
}

static inline uint64_t heap_sites_bytes(const struct heap_sites *sites, size_t row)
{
    return heap_estimate_bytes(sites->heap, packed_get(&sites->heap->size, row));
}
