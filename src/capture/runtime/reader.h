// Reads the records of one ring. A program's live blocks and its stacks outgrow every cache, so
// each record is checked and hashed some way ahead of being applied, and its entries fetched
// meanwhile.
#pragma once

#include "capture/runtime/records.h"

enum { READER_LOOK_AHEAD = 16 };

struct scouted_record {
    struct runtime_record record;
    uint64_t hash; // of its stack
};

// Set the first five, and zero the rest.
struct ring_reader {
    struct record_source source;
    uint32_t number;
    struct runtime_ring *ring;
    const volatile uint64_t *words;
    uint64_t mask;
    uint64_t tail;
    uint64_t given_tail; // what the ring was last told
    uint64_t head;       // as last read
    bool is_over;        // nothing will come after `head`

    uint64_t scout;   // the end of the records in `ahead`, which start at `tail`
    uint64_t *hashes; // an array: for the stack there, of each part from the root on
    size_t scouted_depth;
    size_t scouted_count;
    size_t applied_count;
    struct scouted_record ahead[READER_LOOK_AHEAD];
};

// What the records of one round have in common.
struct round {
    uint64_t first_stamp;
    uint64_t last_stamp; // later ones wait for the next round
    uint64_t first_ns;   // since the start of the recording
    double ns_per_stamp;
    uint64_t most_events; // reading stops when the ledger has this many
    uint64_t damaged;     // records, or stretches of them, that made no sense and were dropped
};

// Takes in how far the ring is written now.
void ring_reader_refresh(struct ring_reader *reader, struct round *round);

// The stamp of the next record, if it belongs to this round.
static inline bool ring_reader_peek(const struct ring_reader *reader, const struct round *round,
                                    uint64_t *stamp)
{
    *stamp = reader->ahead[reader->applied_count % READER_LOOK_AHEAD].record.stamp;
    return reader->applied_count != reader->scouted_count &&
           (*stamp <= round->last_stamp || reader->is_over);
}

// Reads the next record, and those after it up to a stamp.
void ring_reader_read(struct ring_reader *reader, struct round *round, uint64_t until_stamp);
void ring_reader_deinit(struct ring_reader *reader);
