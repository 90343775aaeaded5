// Reads the records of one ring, and enters what each means in the ledger.
#pragma once

#include "capture/runtime/programs.h"
#include "capture/runtime/stack.h"

struct ring_reader {
    struct traced_programs *programs;
    struct traced_program *program;
    thread_id thread;
    uint32_t number;
    struct runtime_ring *ring;
    const volatile uint64_t *words;
    uint64_t mask;
    uint64_t tail;
    uint64_t scout;      // some records further on
    uint64_t given_tail; // what the ring was last told
    uint64_t head;       // as last read
    bool is_over;        // nothing will come after `head`
    struct ring_stack stack;

    heap_id pool; // 0 for none
    // A block that is being resized is out of the books, as its address may be given out again.
    struct {
        block_number block;
        origin_id origin;
    } resized;
    origin_id moved; // of a mapping that is being moved, or 0
};

// What the records of one round have in common.
struct round {
    uint64_t first_stamp;
    uint64_t last_stamp;   // later ones wait for the next round
    uint64_t absurd_stamp; // later ones are not believed
    uint64_t first_ns;     // since the start of the recording
    double ns_per_stamp;
    bool expects_all_blocks; // so the end of an unknown one is worth counting
    uint64_t most_events;    // reading stops when the ledger has this many
    uint64_t damaged;        // stretches that made no sense, and were dropped
};

// The stamp of the next record, if it belongs to this round.
static inline bool ring_reader_peek(const struct ring_reader *reader, const struct round *round,
                                    uint64_t *stamp)
{
    if (reader->tail == reader->head)
        return false;
    *stamp = reader->words[reader->tail & reader->mask];
    *stamp = *stamp > round->absurd_stamp ? 0 : *stamp;
    return *stamp <= round->last_stamp || reader->is_over;
}

// Reads the next record, and those after it up to a stamp.
void ring_reader_read(struct ring_reader *reader, struct round *round, uint64_t until_stamp);
// After the last record of its thread.
void ring_reader_finish(struct ring_reader *reader);
void ring_reader_deinit(struct ring_reader *reader);
