#include "query/heap_chart.h"

enum {
    FEWEST_SLAB_ROWS = 1 << 16,
    MOST_SLAB_ROWS = 1 << 22,
    USUAL_SLABS = 8,
    ROWS_PER_BUCKET = 4,
    RANKING_MOMENTS = 32,
};

static size_t count_below(const uint64_t *values, size_t low, size_t high, uint64_t value)
{
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Blocks are stored in order of their starts, and a heap's highest points need their ends in that
// order too. A list of ends could outgrow the heap's own columns, so they are gathered for one
// slab of starts at a time.
struct slab {
    size_t first;
    size_t count;
    uint64_t after_ns; // it takes in the ends after this, up to its last start
    uint64_t *times_ns;
    uint64_t *freed;   // by row: the bytes that ended since the row before
    uint32_t *buckets; // by (time - after_ns) >> shift: how many rows start before that bucket
    unsigned shift;
    uint64_t *next_end_ns; // by group of the heap's rows: none of them ends earlier, if it is due
};

static void load_starts(struct slab *slab, const struct heap *heap)
{
    for (size_t i = 0; i < slab->count; i++) {
        slab->times_ns[i] = packed_get(&heap->time_ns, slab->first + i);
        slab->freed[i] = 0;
    }
    uint64_t length_ns = slab->times_ns[slab->count - 1] - slab->after_ns;
    slab->shift = 0;
    while (length_ns >> slab->shift > slab->count / ROWS_PER_BUCKET)
        slab->shift++;
    size_t bucket = 0;
    for (size_t i = 0; i < slab->count; i++)
        while (bucket <= (slab->times_ns[i] - slab->after_ns) >> slab->shift)
            slab->buckets[bucket++] = (uint32_t)i;
    slab->buckets[bucket] = (uint32_t)slab->count;
}

static void gather_group(struct slab *slab, const struct heap_sites *sites, size_t group)
{
    const struct heap *heap = sites->heap;
    uint64_t last_ns = slab->times_ns[slab->count - 1], next_ns = BLOCKS_NEVER_NS;
    size_t end = MINIMUM((group + 1) * PACKED_BLOCK_ROWS, heap_block_count(heap));
    for (size_t row = group * PACKED_BLOCK_ROWS; row < end; row++) {
        uint64_t end_ns = blocks_end_ns(&sites->blocks, row);
        if (end_ns > last_ns) {
            next_ns = MINIMUM(next_ns, end_ns);
        } else if (end_ns > slab->after_ns && heap_sites_of(sites, row)->site) {
            const uint32_t *bucket = &slab->buckets[(end_ns - slab->after_ns) >> slab->shift];
            slab->freed[count_below(slab->times_ns, bucket[0], bucket[1], end_ns)] +=
                heap_sites_bytes(sites, row);
        }
    }
    slab->next_end_ns[group] = next_ns;
}

static void gather_ends(struct slab *slab, const struct heap_sites *sites)
{
    for (size_t group = 0; group * PACKED_BLOCK_ROWS < slab->first + slab->count; group++)
        if (slab->next_end_ns[group] <= slab->times_ns[slab->count - 1])
            gather_group(slab, sites, group);
}

// A moment just after an allocation.
struct crest {
    uint64_t time_ns;
    int64_t level; // in bytes, from an unknown base that is the same for all
};

static void raise_crests(const struct slab *slab, const struct heap_sites *sites,
                         const struct heap_chart_request *request, uint64_t *level,
                         struct crest *crests)
{
    size_t bin = 0;
    for (size_t i = 0; i < slab->count; i++) {
        *level -= slab->freed[i];
        if (!heap_sites_of(sites, slab->first + i)->site)
            continue;
        *level += heap_sites_bytes(sites, slab->first + i);
        while (slab->times_ns[i] >= request->start_ns + (bin + 1) * request->bin_ns)
            bin++;
        if ((int64_t)*level > crests[bin].level)
            crests[bin] = (struct crest){slab->times_ns[i], (int64_t)*level};
    }
}

// The highest of each bin, for free(). A bin without allocations has its start.
static struct crest *find_crests(const struct heap_sites *sites,
                                 const struct heap_chart_request *request)
{
    const struct heap *heap = sites->heap;
    struct crest *crests = ALLOCATE(struct crest, request->bins);
    for (size_t bin = 0; bin < request->bins; bin++)
        crests[bin] = (struct crest){request->start_ns + bin * request->bin_ns, INT64_MIN};
    size_t first = packed_count_below(&heap->time_ns, request->start_ns);
    size_t end =
        packed_count_below(&heap->time_ns, request->start_ns + request->bins * request->bin_ns);
    size_t usual = MINIMUM(MAXIMUM(end / USUAL_SLABS, (size_t)FEWEST_SLAB_ROWS), MOST_SLAB_ROWS);
    size_t rows = MINIMUM(request->slab_rows ? request->slab_rows : usual, end - first);
    AUTO_FREE uint64_t *times_ns = ALLOCATE(uint64_t, rows);
    AUTO_FREE uint64_t *freed = ALLOCATE(uint64_t, rows);
    AUTO_FREE uint32_t *buckets = ALLOCATE(uint32_t, rows / ROWS_PER_BUCKET + 2);
    AUTO_FREE uint64_t *next_end_ns = ALLOCATE(uint64_t, end / PACKED_BLOCK_ROWS + 1);
    struct slab slab = {first, 0, request->start_ns, times_ns, freed, buckets, 0, next_end_ns};
    for (uint64_t level = 0; slab.first < end; slab.first += slab.count) {
        slab.count = MINIMUM(rows, end - slab.first);
        load_starts(&slab, heap);
        gather_ends(&slab, sites);
        raise_crests(&slab, sites, request, &level, crests);
        slab.after_ns = times_ns[slab.count - 1];
    }
    return crests;
}

// The bytes that are live at each of an array of ascending moments, by moment and then by layer,
// for free(). `layer_of` is by site; without it each site is a layer.
static uint64_t *measure(const struct heap_sites *sites, const uint64_t *moments_ns,
                         const uint32_t *layer_of, size_t layers)
{
    const struct heap *heap = sites->heap;
    size_t count = arrlenu(moments_ns), next = 0;
    uint64_t *bytes = ALLOCATE(uint64_t, (count + 1) * layers);
    size_t end = packed_count_below(&heap->time_ns, moments_ns[count - 1] + 1);
    for (size_t row = 0; row < end; row++) {
        while (moments_ns[next] < packed_get(&heap->time_ns, row))
            next++;
        uint64_t end_ns = blocks_end_ns(&sites->blocks, row);
        uint32_t site = end_ns > moments_ns[next] ? heap_sites_of(sites, row)->site : 0;
        if (!site)
            continue;
        uint64_t *layer = bytes + (layer_of ? layer_of[site] : site);
        uint64_t size = heap_sites_bytes(sites, row);
        layer[next * layers] += size;
        layer[count_below(moments_ns, next, count, end_ns) * layers] -= size;
    }
    for (size_t i = layers; i < count * layers; i++)
        bytes[i] += bytes[i - layers];
    return bytes;
}

// By site, for free(): the most that it holds at the start, or at the top of any of a few
// stretches.
static uint64_t *score_sites(const struct heap_sites *sites,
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
    uint64_t *bytes = measure(sites, moments_ns, NULL, site_count);
    for (size_t moment = 1; moment < arrlenu(moments_ns); moment++)
        for (size_t site = 0; site < site_count; site++)
            bytes[site] = MAXIMUM(bytes[site], bytes[moment * site_count + site]);
    return bytes;
}

static uint64_t sum_of(const uint64_t *values, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

struct heap_chart heap_chart_make(const struct heap_sites *sites,
                                  const struct heap_chart_request *request)
{
    AUTO_FREE struct crest *crests = find_crests(sites, request);
    AUTO_FREE uint64_t *scores = score_sites(sites, request, crests);
    struct heap_chart chart = {heap_sites_rank(sites, scores, request->most_sites)};
    AUTO_FREE uint32_t *layer_of = heap_sites_layers(sites, chart.sites);
    size_t layers = arrlenu(chart.sites) + 1;

    // A bin is highest either at its start, or at its crest.
    AUTO_ARRAY uint64_t *moments_ns = NULL;
    for (size_t bin = 0; bin < request->bins; bin++) {
        arrput(moments_ns, request->start_ns + bin * request->bin_ns);
        arrput(moments_ns, crests[bin].time_ns);
    }
    AUTO_FREE uint64_t *bytes = measure(sites, moments_ns, layer_of, layers);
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
