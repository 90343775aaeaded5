#include "query/heap_crests.h"

enum {
    FEWEST_SLAB_ROWS = 1 << 16,
    MOST_SLAB_ROWS = 1 << 23,
    USUAL_SLABS = 24,
    ROWS_PER_BUCKET = 4,
    GROUP_ROWS = 1024,
    WORD_BITS = 64,
};

// Blocks are stored in order of their starts, and a heap's highest points need their ends in that
// order too. A list of ends could outgrow the heap's own columns, so they are gathered for one
// slab of starts at a time, and a block that outlives its slab is only marked as pending.
struct slab {
    const struct crest_request *request;
    const struct heap *heap;
    uint64_t final_ns; // the last start of the last slab: no later end matters
    uint64_t *pending; // a bit for each row of the heap
    uint64_t *due_ns;  // by group of those rows: the first end of its pending blocks

    size_t first;
    size_t count;
    uint64_t after_ns; // it takes in the ends after this, up to its last start
    uint64_t last_ns;
    uint64_t *times_ns;
    uint64_t *freed;   // by row: the bytes that ended since the row before
    uint32_t *buckets; // by (time - after_ns) >> shift: how many rows start before that bucket
    unsigned shift;
};

static bool is_counted(const struct slab *slab, size_t row)
{
    return slab->request->is_counted[packed_get(&slab->heap->origin, row)] &&
           blocks_is_in_zones(slab->request->blocks, row);
}

static uint64_t bytes_of(const struct slab *slab, size_t row)
{
    return heap_estimate_bytes(slab->heap, packed_get(&slab->heap->size, row));
}

static void load_starts(struct slab *slab)
{
    for (size_t i = 0; i < slab->count; i++) {
        slab->times_ns[i] = packed_get(&slab->heap->time_ns, slab->first + i);
        slab->freed[i] = 0;
    }
    slab->last_ns = slab->times_ns[slab->count - 1];
    slab->shift = 0;
    while ((slab->last_ns - slab->after_ns) >> slab->shift > slab->count / ROWS_PER_BUCKET)
        slab->shift++;
    size_t bucket_count = slab->count / ROWS_PER_BUCKET + 2;
    memset(slab->buckets, 0, bucket_count * sizeof *slab->buckets);
    for (size_t i = 0; i < slab->count; i++)
        slab->buckets[((slab->times_ns[i] - slab->after_ns) >> slab->shift) + 1] = (uint32_t)i + 1;
    for (size_t bucket = 1; bucket < bucket_count; bucket++)
        slab->buckets[bucket] = MAXIMUM(slab->buckets[bucket], slab->buckets[bucket - 1]);
}

static void defer_end(struct slab *slab, size_t row, uint64_t end_ns)
{
    if (end_ns > slab->final_ns)
        return;
    slab->pending[row / WORD_BITS] |= UINT64_C(1) << row % WORD_BITS;
    slab->due_ns[row / GROUP_ROWS] = MINIMUM(slab->due_ns[row / GROUP_ROWS], end_ns);
}

static void enter_end(struct slab *slab, size_t row, uint64_t end_ns)
{
    if (end_ns > slab->last_ns) {
        defer_end(slab, row, end_ns);
        return;
    }
    const uint32_t *bucket = &slab->buckets[(end_ns - slab->after_ns) >> slab->shift];
    slab->freed[count_below(slab->times_ns, bucket[0], bucket[1], end_ns)] += bytes_of(slab, row);
}

static void enter_pending(struct slab *slab)
{
    for (size_t first = 0; first < slab->first; first += GROUP_ROWS) {
        if (slab->due_ns[first / GROUP_ROWS] > slab->last_ns)
            continue;
        slab->due_ns[first / GROUP_ROWS] = BLOCKS_NEVER_NS;
        for (size_t word = first / WORD_BITS; word < (first + GROUP_ROWS) / WORD_BITS; word++) {
            uint64_t bits = slab->pending[word];
            for (slab->pending[word] = 0; bits; bits &= bits - 1) {
                size_t row = word * WORD_BITS + (size_t)__builtin_ctzll(bits);
                enter_end(slab, row, blocks_end_ns(slab->request->blocks, row));
            }
        }
    }
}

static void raise_crests(struct slab *slab, uint64_t *carried, struct crest *crests)
{
    const struct crest_request *request = slab->request;
    uint64_t level = *carried, bin_end_ns = request->start_ns + request->bin_ns;
    for (size_t i = 0, row = slab->first; i < slab->count; i++, row++) {
        level -= slab->freed[i];
        if (!is_counted(slab, row))
            continue;
        uint64_t bytes = bytes_of(slab, row), end_ns = blocks_end_ns(request->blocks, row);
        for (; slab->times_ns[i] >= bin_end_ns; bin_end_ns += request->bin_ns)
            crests++;
        if ((int64_t)(level + bytes) > crests->level)
            *crests = (struct crest){slab->times_ns[i], (int64_t)(level + bytes)};
        // Many a block has ended before the next one starts.
        if (i + 1 < slab->count && end_ns < slab->times_ns[i + 1])
            continue;
        level += bytes;
        enter_end(slab, row, end_ns);
    }
    *carried = level;
}

static void sweep(const struct crest_request *request, size_t first, size_t end,
                  struct crest *crests)
{
    size_t usual = CLAMP(end / USUAL_SLABS, (size_t)FEWEST_SLAB_ROWS, MOST_SLAB_ROWS);
    size_t rows = MINIMUM(request->slab_rows ? request->slab_rows : usual, end - first);
    size_t groups = end / GROUP_ROWS + 1;
    AUTO_FREE uint64_t *pending = ALLOCATE(uint64_t, groups * GROUP_ROWS / WORD_BITS);
    AUTO_FREE uint64_t *due_ns = ALLOCATE(uint64_t, groups);
    AUTO_FREE uint64_t *times_ns = ALLOCATE(uint64_t, rows);
    AUTO_FREE uint64_t *freed = ALLOCATE(uint64_t, rows);
    AUTO_FREE uint32_t *buckets = ALLOCATE(uint32_t, rows / ROWS_PER_BUCKET + 2);
    struct slab slab = {request,
                        request->blocks->heap,
                        packed_get(&request->blocks->heap->time_ns, end - 1),
                        pending,
                        due_ns,
                        first,
                        .after_ns = request->start_ns,
                        .times_ns = times_ns,
                        .freed = freed,
                        .buckets = buckets};
    for (size_t row = 0; row < first; row++) {
        uint64_t end_ns = blocks_end_ns(request->blocks, row);
        if (end_ns > request->start_ns && is_counted(&slab, row))
            defer_end(&slab, row, end_ns);
    }
    for (uint64_t level = 0; slab.first < end; slab.first += slab.count) {
        slab.count = MINIMUM(rows, end - slab.first);
        load_starts(&slab);
        enter_pending(&slab);
        raise_crests(&slab, &level, crests);
        slab.after_ns = slab.last_ns;
    }
}

struct crest *heap_crests_find(const struct crest_request *request)
{
    const struct heap *heap = request->blocks->heap;
    struct crest *crests = ALLOCATE(struct crest, request->bins);
    for (size_t bin = 0; bin < request->bins; bin++)
        crests[bin] = (struct crest){request->start_ns + bin * request->bin_ns, INT64_MIN};
    size_t first = packed_count_below(&heap->time_ns, request->start_ns);
    size_t end =
        packed_count_below(&heap->time_ns, request->start_ns + request->bins * request->bin_ns);
    if (first < end)
        sweep(request, first, end, crests);
    return crests;
}
