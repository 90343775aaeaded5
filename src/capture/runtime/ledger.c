#include "capture/runtime/ledger.h"

#include <search.h>

#include "store/format.h"

struct region {
    uint64_t start;
    uint64_t end;
    block_number block;
    origin_id origin;
};

static void add_heap(struct ledger *ledger, char *name, uint64_t sample_bytes)
{
    arrput(ledger->profile->heaps, ((struct heap){name, sample_bytes}));
    arrput(ledger->block_counts, 0);
}

void ledger_init(struct ledger *ledger)
{
    add_heap(ledger, memory_copy_string(HEAP_MALLOC_NAME), ledger->sample_bytes);
    add_heap(ledger, memory_copy_string(HEAP_MAPPINGS_NAME), 0);
}

void ledger_deinit(struct ledger *ledger)
{
    arrfree(ledger->block_counts);
    intern_deinit(&ledger->pools);
    map_deinit(&ledger->variants);
}

void books_deinit(struct books *books)
{
    array_each (blocks, books->blocks)
        map_deinit(blocks);
    arrfree(books->blocks);
    tdestroy(books->regions, free);
    books->regions = NULL;
}

bool ledger_find_pool(struct ledger *ledger, const char *name, heap_id *heap)
{
    uint32_t number = intern_find(&ledger->pools, name);
    if (!number && *name && arrlenu(ledger->profile->heaps) < HEAP_MAX_COUNT) {
        number = intern_string(&ledger->pools, name);
        bool is_taken =
            !strcasecmp(name, HEAP_MALLOC_NAME) || !strcasecmp(name, HEAP_MAPPINGS_NAME);
        add_heap(ledger, memory_format(is_taken ? "%s (pool)" : "%s", name), ledger->sample_bytes);
    }
    *heap = HEAP_FIRST_POOL + number - 1;
    return number;
}

origin_id ledger_add_origin(struct ledger *ledger, struct origin origin)
{
    arrput(ledger->profile->origins, origin);
    return (origin_id)arrlenu(ledger->profile->origins) - 1;
}

// Events are written a chunk at a time, while they are still in the cache.
static inline void add_event(struct ledger *ledger, origin_id origin, uint64_t value)
{
    struct profile *profile = ledger->profile;
    ledger->last_ns = MAXIMUM(ledger->now_ns, ledger->last_ns + 1);
    ledger->event_count++;
    arrput(profile->heap_events, ((struct heap_event){ledger->last_ns, value, origin}));
    // The recorder meets the same error at its next write, and reports it.
    if (arrlenu(profile->heap_events) == STORE_MAX_CHUNK_ROWS)
        error_free(store_write_profile(ledger->writer, profile));
}

block_number ledger_begin_block(struct ledger *ledger, heap_id heap, origin_id origin,
                                uint64_t size)
{
    add_event(ledger, origin, MINIMUM(size, HEAP_LARGEST_BLOCK_BYTES));
    return ++ledger->block_counts[heap];
}

void ledger_end_block(struct ledger *ledger, heap_id heap, origin_id origin, block_number block)
{
    add_event(ledger, origin, ledger->block_counts[heap] - block);
}

void ledger_end_process(struct ledger *ledger, thread_id thread, enum origin_kind how)
{
    add_event(ledger, ledger_add_origin(ledger, (struct origin){.thread = thread, .kind = how}), 0);
}

// Ranges that overlap count as equal.
static int compare_regions(const void *left, const void *right)
{
    const struct region *a = left;
    const struct region *b = right;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

static struct region *find_region(const struct books *books, uint64_t start, uint64_t size)
{
    struct region **found = start + size > start ? tfind(&(struct region){start, start + size},
                                                         &books->regions, compare_regions)
                                                 : NULL;
    return found ? *found : NULL;
}

void ledger_map(struct ledger *ledger, struct books *books, origin_id origin, uint64_t start,
                uint64_t size)
{
    if (start + size <= start)
        return;
    struct region *region = ALLOCATE(struct region, 1);
    *region = (struct region){start, start + size,
                              ledger_begin_block(ledger, HEAP_MAPPINGS, origin, size), origin};
    memory_require(tsearch(region, &books->regions, compare_regions));
}

origin_id ledger_find_mapping(const struct books *books, uint64_t start, uint64_t size)
{
    const struct region *region = find_region(books, start, size);
    return region ? region->origin : 0;
}

origin_id ledger_variant_of(struct ledger *ledger, origin_id id, enum origin_kind kind)
{
    struct origin origin = ledger->profile->origins[id];
    uint64_t key = map_pair(id, kind);
    origin_id variant = origin.kind == kind ? id : (origin_id)map_get(&ledger->variants, key);
    origin.kind = kind;
    if (!variant)
        map_put(&ledger->variants, key, variant = ledger_add_origin(ledger, origin));
    return variant;
}

void ledger_unmap(struct ledger *ledger, struct books *books, origin_id origin, uint64_t start,
                  uint64_t size)
{
    uint64_t end = start + size;
    for (struct region *found; (found = find_region(books, start, size));) {
        struct region region = *found;
        tdelete(found, &books->regions, compare_regions);
        free(found);
        if (region.start >= start && region.end <= end) {
            ledger_end_block(ledger, HEAP_MAPPINGS, origin, region.block);
            continue;
        }
        ledger_end_block(ledger, HEAP_MAPPINGS, ledger_variant_of(ledger, origin, ORIGIN_TRIMMED),
                         region.block);
        origin_id remainder = ledger_variant_of(ledger, region.origin, ORIGIN_REMAINDER);
        if (region.start < start)
            ledger_map(ledger, books, remainder, region.start, start - region.start);
        if (region.end > end)
            ledger_map(ledger, books, remainder, end, region.end - end);
    }
}
