#include "query/heap_chart.h"

#include "query/heap_crests.h"

enum { RANKING_MOMENTS = 32 };

struct levels {
    const uint64_t *moments_ns; // an array, ascending
    const uint32_t *layer_of;   // by site; without it each site is a layer
    size_t layers;
    uint64_t *changes; // by moment, then by layer; and a last row for what outlives them all
};

// For rows of one packed block, which start between the moment `next` and the one before.
static void enter_rows(const struct heap_sites *sites, struct levels levels, size_t next,
                       size_t first, size_t end)
{
    const struct heap *heap = sites->heap;
    const struct packed_block times = heap->time_ns.blocks[first / PACKED_BLOCK_ROWS];
    const struct packed_block lifetimes = heap->lifetime_ns.blocks[first / PACKED_BLOCK_ROWS];
    const uint64_t *moments_ns = levels.moments_ns, next_ns = moments_ns[next];
    size_t count = arrlenu(moments_ns), after = next + 1;
    for (size_t row = first; row < end; row++) {
        uint64_t lifetime_ns = packed_block_get(&lifetimes, row % PACKED_BLOCK_ROWS);
        uint64_t end_ns = lifetime_ns
                              ? packed_block_get(&times, row % PACKED_BLOCK_ROWS) + lifetime_ns
                              : blocks_end_ns(&sites->blocks, row);
        uint32_t site = end_ns > next_ns ? heap_sites_of(sites, row)->site : 0;
        if (!site)
            continue;
        // Neighbours tend to end together.
        if (end_ns <= moments_ns[after - 1] || (after < count && end_ns > moments_ns[after]))
            after = count_below(moments_ns, next, count, end_ns);
        uint64_t *layer = levels.changes + (levels.layer_of ? levels.layer_of[site] : site);
        uint64_t bytes = heap_sites_bytes(sites, row);
        layer[next * levels.layers] += bytes;
        layer[after * levels.layers] -= bytes;
    }
}

// The bytes that are live, by moment and then by layer, for free().
static uint64_t *measure(const struct heap_sites *sites, struct levels levels)
{
    size_t count = arrlenu(levels.moments_ns), row = 0;
    uint64_t *bytes = levels.changes = ALLOCATE(uint64_t, (count + 1) * levels.layers);
    for (size_t next = 0; next < count; next++) {
        size_t end = packed_count_below(&sites->heap->time_ns, levels.moments_ns[next] + 1);
        while (row < end) {
            size_t first = row;
            row = MINIMUM(end, (first / PACKED_BLOCK_ROWS + 1) * PACKED_BLOCK_ROWS);
            enter_rows(sites, levels, next, first, row);
        }
    }
    for (size_t i = levels.layers; i < count * levels.layers; i++)
        bytes[i] += bytes[i - levels.layers];
    return bytes;
}

// Ranks sites by the most that each holds at the start, or at the top of any of a few stretches.
static uint32_t *choose_sites(const struct heap_sites *sites,
                              const struct heap_chart_request *request, const struct crest *crests)
{
    AUTO_ARRAY uint64_t *moments_ns = NULL;
    arrput(moments_ns, request->start_ns);
    size_t stretch = request->bins / RANKING_MOMENTS + 1, site_count = heap_sites_count(sites);
    for (size_t first = 0; first < request->bins; first += stretch) {
        struct crest top = crests[first];
        for (size_t bin = first; bin < MINIMUM(first + stretch, request->bins); bin++)
            top = crests[bin].level > top.level ? crests[bin] : top;
        arrput(moments_ns, top.time_ns);
    }
    AUTO_FREE uint64_t *bytes = measure(sites, (struct levels){moments_ns, NULL, site_count});
    for (size_t moment = 1; moment < arrlenu(moments_ns); moment++)
        for (size_t site = 0; site < site_count; site++)
            bytes[site] = MAXIMUM(bytes[site], bytes[moment * site_count + site]);
    return heap_sites_rank(sites, bytes, request->most_sites);
}

static uint64_t sum_of(const uint64_t *values, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static struct crest *find_crests(const struct heap_sites *sites,
                                 const struct heap_chart_request *request)
{
    size_t count = arrlenu(sites->blocks.profile->origins);
    AUTO_FREE bool *has_site = ALLOCATE(bool, count);
    for (origin_id id = 1; id < count; id++)
        has_site[id] = sites->origins[id].site;
    return heap_crests_find(&(struct crest_request){&sites->blocks, has_site, request->start_ns,
                                                    request->bin_ns, request->bins,
                                                    request->slab_rows});
}

struct heap_chart heap_chart_make(const struct heap_sites *sites,
                                  const struct heap_chart_request *request)
{
    AUTO_FREE struct crest *crests = find_crests(sites, request);
    struct heap_chart chart = {request->most_sites ? choose_sites(sites, request, crests) : NULL};
    AUTO_FREE uint32_t *layer_of = heap_sites_layers(sites, chart.sites);
    size_t layers = arrlenu(chart.sites) + 1;

    // A bin is highest either at its start, or at its crest.
    AUTO_ARRAY uint64_t *moments_ns = NULL;
    for (size_t bin = 0; bin < request->bins; bin++) {
        arrput(moments_ns, request->start_ns + bin * request->bin_ns);
        arrput(moments_ns, crests[bin].time_ns);
    }
    AUTO_FREE uint64_t *bytes = measure(sites, (struct levels){moments_ns, layer_of, layers});
    chart.moments_ns = ALLOCATE(uint64_t, request->bins);
    chart.bytes = ALLOCATE(uint64_t, request->bins * layers);
    for (size_t bin = 0; bin < request->bins; bin++) {
        const uint64_t *start = bytes + 2 * bin * layers;
        size_t moment = 2 * bin + (sum_of(start + layers, layers) > sum_of(start, layers));
        chart.moments_ns[bin] = moments_ns[moment];
        memcpy(chart.bytes + bin * layers, bytes + moment * layers, layers * sizeof *bytes);
        if (sum_of(chart.bytes + bin * layers, layers) >
            sum_of(chart.bytes + chart.top * layers, layers))
            chart.top = bin;
    }
    return chart;
}

void heap_chart_deinit(struct heap_chart *chart)
{
    arrfree(chart->sites);
    free(chart->moments_ns);
    free(chart->bytes);
}
