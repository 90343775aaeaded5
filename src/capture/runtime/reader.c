#include "capture/runtime/reader.h"

// Further ahead of the clock than any stamp can be: minutes.
#define ABSURD_STAMPS (UINT64_C(1) << 38)

enum { WORDS_AHEAD = 128, TEXT_WORDS = RUNTIME_NAME_BYTES / sizeof(uint64_t) };

static inline bool hash_frames(struct ring_reader *reader, union runtime_label label, uint64_t at,
                               uint64_t *result)
{
    size_t depth = label.kept_frames, end = depth + label.payload_words;
    if (depth > reader->scouted_depth || end > RUNTIME_MAX_FRAMES)
        return false;
    if (arrlenu(reader->hashes) < end)
        arrsetlen(reader->hashes, end);
    const volatile uint64_t *words = reader->words;
    uint64_t *hashes = reader->hashes, mask = reader->mask;
    // The same pcs may be other code in another generation.
    uint64_t hash =
        depth ? hashes[depth - 1] : rule_table_mix(~reader->source.program->code.generation);
    for (; depth < end; depth++)
        hashes[depth] = hash = rule_table_mix(hash ^ words[at++ & mask]);
    reader->scouted_depth = end;
    *result = hash;
    return true;
}

static inline bool scout_record(struct ring_reader *reader, const struct round *round)
{
    const volatile uint64_t *words = reader->words;
    uint64_t at = reader->scout, mask = reader->mask;
    struct scouted_record *scouted = &reader->ahead[reader->scouted_count % READER_LOOK_AHEAD];
    uint64_t stamp = words[at & mask];
    union runtime_label label = {.word = words[(at + 1) & mask]};
    scouted->record.stamp = stamp > round->last_stamp + ABSURD_STAMPS ? 0 : stamp;
    scouted->record.label = label;
    scouted->record.address = words[(at + 2) & mask];
    scouted->record.size = words[(at + 3) & mask];
    uint64_t word_count = RUNTIME_RECORD_WORDS + (uint64_t)label.payload_words;
    if (word_count > reader->head - at || label.op >= RUNTIME_OP_COUNT ||
        (label.op >= RUNTIME_POOL
             ? label.payload_words > TEXT_WORDS
             : !hash_frames(reader, label, at + RUNTIME_RECORD_WORDS, &scouted->hash)))
        return false;
    reader->scout += word_count;
    reader->scouted_count++;

    struct traced_program *program = reader->source.program;
    struct origin likely = {0, reader->source.thread, HEAP_MALLOC, label.cpu,
                            record_kinds[label.op]};
    map_prefetch(&program->code.origins, ring_stack_key(scouted->hash, likely));
    map_prefetch(books_of_heap(&program->books, HEAP_MALLOC), scouted->record.address);
    __builtin_prefetch((const void *)&words[(at + WORDS_AHEAD) & mask]);
    return true;
}

static void drop_all(struct ring_reader *reader, struct round *round)
{
    round->damaged++;
    reader->tail = reader->scout = reader->head;
    reader->applied_count = reader->scouted_count;
    reader->scouted_depth = 0;
}

static inline void scout_ahead(struct ring_reader *reader, struct round *round)
{
    while (reader->scout != reader->head &&
           reader->scouted_count - reader->applied_count < READER_LOOK_AHEAD)
        if (!scout_record(reader, round))
            drop_all(reader, round);
}

void ring_reader_refresh(struct ring_reader *reader, struct round *round)
{
    reader->head = reader->ring->head;
    if (reader->head - reader->scout > reader->mask + 1)
        drop_all(reader, round);
    scout_ahead(reader, round);
}

static inline void copy_words(const struct ring_reader *reader, uint64_t at, size_t count,
                              uint64_t *copy)
{
    const volatile uint64_t *words = reader->words;
    uint64_t mask = reader->mask;
    for (size_t i = 0; i < count; i++)
        copy[i] = words[(at + i) & mask];
}

static inline void apply_next(struct ring_reader *reader, struct round *round)
{
    const struct scouted_record *scouted =
        &reader->ahead[reader->applied_count++ % READER_LOOK_AHEAD];
    const struct runtime_record *record = &scouted->record;
    struct record_source *source = &reader->source;
    uint64_t payload = reader->tail + RUNTIME_RECORD_WORDS;
    size_t count = record->label.payload_words;
    reader->tail = payload + count;
    if (record->label.op >= RUNTIME_POOL) {
        uint64_t text[TEXT_WORDS + 1] = {0};
        copy_words(reader, payload, count, text);
        record_apply_text(source, record, (const char *)text);
        return;
    }
    copy_words(reader, payload, count,
               ring_stack_change(&source->stack, record->label.kept_frames, count));
    source->stack.hash = scouted->hash;
    int64_t stamps = (int64_t)(MINIMUM(record->stamp, round->last_stamp) - round->first_stamp);
    source->programs->ledger->now_ns =
        round->first_ns + (uint64_t)(int64_t)((double)MAXIMUM(stamps, 0) * round->ns_per_stamp);
    round->damaged += !record_apply(source, record);
}

void ring_reader_read(struct ring_reader *reader, struct round *round, uint64_t until_stamp)
{
    const struct ledger *ledger = reader->source.programs->ledger;
    uint64_t until_tail = reader->tail + reader->mask / 8;
    uint64_t stamp;
    do {
        apply_next(reader, round);
        scout_ahead(reader, round);
    } while (reader->tail < until_tail && ledger->event_count < round->most_events &&
             ring_reader_peek(reader, round, &stamp) && stamp <= until_stamp);
}

void ring_reader_deinit(struct ring_reader *reader)
{
    ring_stack_deinit(&reader->source.stack);
    arrfree(reader->hashes);
}
