#include "capture/runtime/records.h"

const uint8_t record_kinds[RUNTIME_OP_COUNT] = {
    [RUNTIME_MALLOC] = ORIGIN_MALLOC,   [RUNTIME_CALLOC] = ORIGIN_CALLOC,
    [RUNTIME_REALLOC] = ORIGIN_REALLOC, [RUNTIME_ALIGNED] = ORIGIN_ALIGNED,
    [RUNTIME_NEW] = ORIGIN_NEW,         [RUNTIME_POOL_ALLOCATE] = ORIGIN_POOL,
    [RUNTIME_MAP] = ORIGIN_MMAP,        [RUNTIME_BREAK] = ORIGIN_BRK,
    [RUNTIME_MOVED] = ORIGIN_MMAP,      [RUNTIME_FREE] = ORIGIN_FREE,
    [RUNTIME_RESIZE] = ORIGIN_RESIZED,
};

static inline origin_id origin_of(struct record_source *source, const struct runtime_record *record,
                                  heap_id heap, enum origin_kind kind)
{
    return ring_stack_origin(&source->stack, &source->program->code, source->programs->ledger,
                             (struct origin){0, source->thread, heap, record->label.cpu, kind});
}

static inline void finish_resize(struct record_source *source)
{
    if (source->resized.block)
        ledger_end_block(source->programs->ledger, HEAP_MALLOC, source->resized.origin,
                         source->resized.block);
    source->resized.block = 0;
}

static inline void allocate(struct record_source *source, const struct runtime_record *record,
                            heap_id heap)
{
    struct ledger *ledger = source->programs->ledger;
    uint64_t *block = map_slot(books_of_heap(&source->program->books, heap), record->address);
    if (*block)
        ledger_end_block(ledger, heap, origin_of(source, record, heap, ORIGIN_UNSEEN_FREE), *block);
    origin_id origin = origin_of(source, record, heap, record_kinds[record->label.op]);
    *block = ledger_begin_block(ledger, heap, origin, record->size);
}

static inline block_number take_block(struct record_source *source,
                                      const struct runtime_record *record, heap_id heap)
{
    block_number block = map_take(books_of_heap(&source->program->books, heap), record->address);
    if (!block && source->programs->expects_all_blocks && !source->program->has_unseen_blocks)
        source->programs->ledger->profile->run.unknown_frees++;
    return block;
}

static inline void release(struct record_source *source, const struct runtime_record *record,
                           heap_id heap)
{
    block_number block = take_block(source, record, heap);
    if (block)
        ledger_end_block(source->programs->ledger, heap,
                         origin_of(source, record, heap, ORIGIN_FREE), block);
}

static void apply_resize(struct record_source *source, const struct runtime_record *record)
{
    if (record->label.op == RUNTIME_RESIZE) {
        finish_resize(source);
        source->resized.block = take_block(source, record, HEAP_MALLOC);
        if (source->resized.block)
            source->resized.origin = origin_of(source, record, HEAP_MALLOC, ORIGIN_RESIZED);
    } else if (source->resized.block) {
        map_put(books_of_heap(&source->program->books, HEAP_MALLOC), record->address,
                source->resized.block);
        source->resized.block = 0;
    }
}

static void apply_to_pool(struct record_source *source, const struct runtime_record *record)
{
    heap_id heap = source->pool;
    if (record->label.op == RUNTIME_POOL_ALLOCATE) {
        allocate(source, record, heap);
    } else if (record->label.op == RUNTIME_POOL_FREE) {
        release(source, record, heap);
    } else {
        struct map *blocks = books_of_heap(&source->program->books, heap);
        size_t cursor = 0;
        for (block_number block; (block = (uintptr_t)map_next_pointer(blocks, &cursor));)
            ledger_end_block(source->programs->ledger, heap,
                             origin_of(source, record, heap, ORIGIN_FREE), block);
        map_deinit(blocks);
    }
}

// Each first takes away whatever lay in its range.
static void apply_to_mappings(struct record_source *source, const struct runtime_record *record)
{
    struct ledger *ledger = source->programs->ledger;
    struct books *books = &source->program->books;
    enum runtime_op op = record->label.op;
    origin_id old = ledger_find_mapping(books, record->address, record->size);
    if (old)
        ledger_unmap(ledger, books,
                     origin_of(source, record, HEAP_MAPPINGS,
                               op == RUNTIME_MOVE ? ORIGIN_RESIZED : ORIGIN_FREE),
                     record->address, record->size);
    origin_id origin = 0;
    if (op == RUNTIME_MOVE)
        source->moved = old;
    else if (op == RUNTIME_MOVE_FAILED && source->moved)
        origin = ledger_variant_of(ledger, source->moved, ORIGIN_REMAINDER);
    else if (op == RUNTIME_MAP || op == RUNTIME_BREAK || (op == RUNTIME_MOVED && source->moved))
        origin = origin_of(source, record, HEAP_MAPPINGS, record_kinds[op]);
    if (origin)
        ledger_map(ledger, books, origin, record->address, record->size);
}

bool record_apply(struct record_source *source, const struct runtime_record *record)
{
    enum runtime_op op = record->label.op;
    if (op <= RUNTIME_FREE) {
        if (!record->address)
            return false;
        finish_resize(source);
        if (op == RUNTIME_FREE)
            release(source, record, HEAP_MALLOC);
        else
            allocate(source, record, HEAP_MALLOC);
    } else if (op <= RUNTIME_RESIZE_FAILED) {
        apply_resize(source, record);
    } else if (op <= RUNTIME_POOL_RESET) {
        if (!source->pool)
            return false;
        apply_to_pool(source, record);
    } else if (op <= RUNTIME_MOVE_FAILED) {
        apply_to_mappings(source, record);
    }
    return true;
}

void record_apply_text(struct record_source *source, const struct runtime_record *record,
                       const char *text)
{
    if (record->label.op == RUNTIME_RENAME)
        programs_rename_thread(source->programs, source->program, (uint32_t)record->address, text);
    else if (!ledger_find_pool(source->programs->ledger, text, &source->pool))
        source->pool = 0;
}

void record_source_renew(struct record_source *source, const struct profile *old)
{
    source->thread =
        programs_renew_thread(source->programs, source->program, &old->threads[source->thread]);
    source->resized.block = source->moved = 0;
    ring_stack_forget_nodes(&source->stack);
}

void record_source_finish(struct record_source *source)
{
    finish_resize(source);
}
