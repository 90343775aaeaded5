#include "capture/runtime/records.h"

enum { WORDS_AHEAD = 128 };

static const uint8_t kinds[RUNTIME_OP_COUNT] = {
    [RUNTIME_MALLOC] = ORIGIN_MALLOC,   [RUNTIME_CALLOC] = ORIGIN_CALLOC,
    [RUNTIME_REALLOC] = ORIGIN_REALLOC, [RUNTIME_ALIGNED] = ORIGIN_ALIGNED,
    [RUNTIME_NEW] = ORIGIN_NEW,         [RUNTIME_POOL_ALLOCATE] = ORIGIN_POOL,
    [RUNTIME_MAP] = ORIGIN_MMAP,        [RUNTIME_BREAK] = ORIGIN_BRK,
    [RUNTIME_MOVED] = ORIGIN_MMAP,
};

static inline origin_id origin_of(struct ring_reader *reader, const struct runtime_record *record,
                                  heap_id heap, enum origin_kind kind)
{
    return ring_stack_origin(&reader->stack, &reader->program->code, reader->programs->ledger,
                             (struct origin){0, reader->thread, heap, record->label.cpu, kind});
}

static inline void finish_resize(struct ring_reader *reader)
{
    if (reader->resized.block)
        ledger_end_block(reader->programs->ledger, HEAP_MALLOC, reader->resized.origin,
                         reader->resized.block);
    reader->resized.block = 0;
}

static inline void allocate(struct ring_reader *reader, const struct runtime_record *record,
                            heap_id heap)
{
    struct ledger *ledger = reader->programs->ledger;
    uint64_t *block = map_slot(books_of_heap(&reader->program->books, heap), record->address);
    if (*block)
        ledger_end_block(ledger, heap, origin_of(reader, record, heap, ORIGIN_UNSEEN_FREE), *block);
    origin_id origin = origin_of(reader, record, heap, kinds[record->label.op]);
    *block = ledger_begin_block(ledger, heap, origin, record->size);
}

static inline block_number take_block(struct ring_reader *reader, const struct round *round,
                                      const struct runtime_record *record, heap_id heap)
{
    block_number block = map_take(books_of_heap(&reader->program->books, heap), record->address);
    if (!block && round->expects_all_blocks && !reader->program->has_unseen_blocks)
        reader->programs->ledger->profile->run.unknown_frees++;
    return block;
}

static inline void release(struct ring_reader *reader, const struct round *round,
                           const struct runtime_record *record, heap_id heap)
{
    block_number block = take_block(reader, round, record, heap);
    if (block)
        ledger_end_block(reader->programs->ledger, heap,
                         origin_of(reader, record, heap, ORIGIN_FREE), block);
}

static void apply_resize(struct ring_reader *reader, const struct round *round,
                         const struct runtime_record *record)
{
    if (record->label.op == RUNTIME_RESIZE) {
        finish_resize(reader);
        reader->resized.block = take_block(reader, round, record, HEAP_MALLOC);
        if (reader->resized.block)
            reader->resized.origin = origin_of(reader, record, HEAP_MALLOC, ORIGIN_RESIZED);
    } else if (reader->resized.block) {
        map_put(books_of_heap(&reader->program->books, HEAP_MALLOC), record->address,
                reader->resized.block);
        reader->resized.block = 0;
    }
}

static void apply_to_pool(struct ring_reader *reader, struct round *round,
                          const struct runtime_record *record)
{
    heap_id heap = reader->pool;
    if (!heap) {
        round->damaged++;
    } else if (record->label.op == RUNTIME_POOL_ALLOCATE) {
        allocate(reader, record, heap);
    } else if (record->label.op == RUNTIME_POOL_FREE) {
        release(reader, round, record, heap);
    } else {
        struct map *blocks = books_of_heap(&reader->program->books, heap);
        size_t cursor = 0;
        for (block_number block; (block = (uintptr_t)map_next_pointer(blocks, &cursor));)
            ledger_end_block(reader->programs->ledger, heap,
                             origin_of(reader, record, heap, ORIGIN_FREE), block);
        map_deinit(blocks);
    }
}

// Each first takes away whatever lay in its range.
static void apply_to_mappings(struct ring_reader *reader, const struct runtime_record *record)
{
    struct ledger *ledger = reader->programs->ledger;
    struct books *books = &reader->program->books;
    enum runtime_op op = record->label.op;
    origin_id old = ledger_find_mapping(books, record->address, record->size);
    if (old)
        ledger_unmap(ledger, books,
                     origin_of(reader, record, HEAP_MAPPINGS,
                               op == RUNTIME_MOVE ? ORIGIN_RESIZED : ORIGIN_FREE),
                     record->address, record->size);
    origin_id origin = 0;
    if (op == RUNTIME_MOVE)
        reader->moved = old;
    else if (op == RUNTIME_MOVE_FAILED && reader->moved)
        origin = ledger_remainder_of(ledger, reader->moved);
    else if (op == RUNTIME_MAP || op == RUNTIME_BREAK || (op == RUNTIME_MOVED && reader->moved))
        origin = origin_of(reader, record, HEAP_MAPPINGS, kinds[op]);
    if (origin)
        ledger_map(ledger, books, origin, record->address, record->size);
}

static inline void apply(struct ring_reader *reader, struct round *round,
                         const struct runtime_record *record)
{
    enum runtime_op op = record->label.op;
    if (op <= RUNTIME_FREE) {
        finish_resize(reader);
        if (op == RUNTIME_FREE)
            release(reader, round, record, HEAP_MALLOC);
        else
            allocate(reader, record, HEAP_MALLOC);
    } else if (op <= RUNTIME_RESIZE_FAILED) {
        apply_resize(reader, round, record);
    } else if (op <= RUNTIME_POOL_RESET) {
        apply_to_pool(reader, round, record);
    } else if (op <= RUNTIME_MOVE_FAILED) {
        apply_to_mappings(reader, record);
    }
}

static bool read_text(struct ring_reader *reader, const struct runtime_record *record, uint64_t at)
{
    uint64_t words[RUNTIME_NAME_BYTES / sizeof(uint64_t) + 1] = {0};
    if (record->label.op >= RUNTIME_OP_COUNT || record->label.payload_words >= COUNT_OF(words))
        return false;
    for (size_t i = 0; i < record->label.payload_words; i++)
        words[i] = reader->words[(at + i) & reader->mask];
    if (record->label.op == RUNTIME_RENAME)
        programs_rename_thread(reader->programs, reader->program, (uint32_t)record->address,
                               (const char *)words);
    else if (!ledger_find_pool(reader->programs->ledger, (const char *)words, &reader->pool))
        reader->pool = 0;
    return true;
}

static inline bool read_frames(struct ring_reader *reader, union runtime_label label, uint64_t at)
{
    struct ring_stack *stack = &reader->stack;
    if (!ring_stack_cut(stack, label.kept_frames, label.payload_words))
        return false;
    const volatile uint64_t *words = reader->words;
    uint64_t mask = reader->mask;
    uint64_t hash = ring_stack_hash(stack, &reader->program->code);
    struct stack_level *level = stack->levels + stack->depth;
    for (uint64_t end = at + label.payload_words; at != end; at++, level++) {
        uint64_t pc = words[at & mask];
        hash = rule_table_mix(hash ^ pc);
        level->pc = pc;
        level->hash = hash;
    }
    stack->depth += label.payload_words;
    return true;
}

// A program's live blocks outgrow every cache, so their entries are fetched ahead of need.
static inline void scout_ahead(struct ring_reader *reader)
{
    enum { SCOUT_WORDS = 64 };
    const struct map *blocks = books_of_heap(&reader->program->books, HEAP_MALLOC);
    uint64_t at = MAXIMUM(reader->scout, reader->tail);
    uint64_t end = MINIMUM(reader->head, reader->tail + SCOUT_WORDS);
    while (at < end) {
        union runtime_label label = {.word = reader->words[(at + 1) & reader->mask]};
        map_prefetch(blocks, reader->words[(at + 2) & reader->mask]);
        __builtin_prefetch((const void *)&reader->words[(at + WORDS_AHEAD) & reader->mask]);
        at += RUNTIME_RECORD_WORDS + (uint64_t)label.payload_words;
    }
    reader->scout = at;
}

static inline bool read_record(struct ring_reader *reader, struct round *round, uint64_t stamp)
{
    const volatile uint64_t *words = reader->words;
    uint64_t at = reader->tail, mask = reader->mask;
    struct runtime_record record = {
        stamp, {.word = words[(at + 1) & mask]}, words[(at + 2) & mask], words[(at + 3) & mask]};
    uint64_t word_count = RUNTIME_RECORD_WORDS + (uint64_t)record.label.payload_words;
    if (word_count > reader->head - at)
        return false;
    reader->tail += word_count;
    at += RUNTIME_RECORD_WORDS;
    if (record.label.op >= RUNTIME_POOL)
        return read_text(reader, &record, at);
    if (!read_frames(reader, record.label, at))
        return false;
    int64_t stamps = (int64_t)(MINIMUM(stamp, round->last_stamp) - round->first_stamp);
    reader->programs->ledger->now_ns =
        round->first_ns + (uint64_t)(int64_t)((double)MAXIMUM(stamps, 0) * round->ns_per_stamp);
    apply(reader, round, &record);
    return true;
}

void ring_reader_read(struct ring_reader *reader, struct round *round, uint64_t until_stamp)
{
    const struct ledger *ledger = reader->programs->ledger;
    uint64_t until_tail = reader->tail + reader->mask / 8;
    uint64_t stamp = 0;
    ring_reader_peek(reader, round, &stamp);
    do {
        scout_ahead(reader);
        if (!read_record(reader, round, stamp)) {
            round->damaged++;
            reader->tail = reader->head;
        }
    } while (reader->tail < until_tail && ledger->event_count < round->most_events &&
             ring_reader_peek(reader, round, &stamp) && stamp <= until_stamp);
}

void ring_reader_finish(struct ring_reader *reader)
{
    finish_resize(reader);
}

void ring_reader_deinit(struct ring_reader *reader)
{
    arrfree(reader->stack.levels);
}
