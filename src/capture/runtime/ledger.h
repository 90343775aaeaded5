// Matches the end of each block to its allocation, and adds both to the profile as events. It keeps
// only the blocks that are live.
#pragma once

#include "base/map.h"
#include "store/writer.h"

// Set the first three, and zero the rest.
struct ledger {
    struct profile *profile;
    struct store_writer *writer;
    uint32_t sample_bytes;
    uint64_t now_ns; // the time of the next event, unless an earlier one has had it
    uint64_t last_ns;
    uint64_t event_count;
    uint64_t *block_counts; // by heap
    struct intern_table pools;
    struct map variants; // origins, by another origin and the kind in which they differ from it
};

// The live blocks of one program. Zeroed, it has none.
struct books {
    struct map *blocks; // by heap, then by address
    void *regions;      // the mappings, as a tree of <search.h>
};

// 1 + a block's row in its heap, or 0 for none.
typedef uint64_t block_number;

void ledger_init(struct ledger *ledger);
void ledger_deinit(struct ledger *ledger);
void books_deinit(struct books *books);

// Returns false if there are too many.
bool ledger_find_pool(struct ledger *ledger, const char *name, heap_id *heap);
origin_id ledger_add_origin(struct ledger *ledger, struct origin origin);

block_number ledger_begin_block(struct ledger *ledger, heap_id heap, origin_id origin,
                                uint64_t size);
void ledger_end_block(struct ledger *ledger, heap_id heap, origin_id origin, block_number block);
void ledger_end_process(struct ledger *ledger, thread_id thread, enum origin_kind how);

static inline struct map *books_of_heap(struct books *books, heap_id heap)
{
    while (arrlenu(books->blocks) <= heap)
        arrput(books->blocks, (struct map){0});
    return &books->blocks[heap];
}

// Nothing may be mapped there.
void ledger_map(struct ledger *ledger, struct books *books, origin_id origin, uint64_t start,
                uint64_t size);
// The origin of some mapping in a range, or 0.
origin_id ledger_find_mapping(const struct books *books, uint64_t start, uint64_t size);
// One that only partly lies in the range ends as trimmed, and leaves remainders.
void ledger_unmap(struct ledger *ledger, struct books *books, origin_id origin, uint64_t start,
                  uint64_t size);
// An origin like `id`, but of this kind.
origin_id ledger_variant_of(struct ledger *ledger, origin_id id, enum origin_kind kind);
