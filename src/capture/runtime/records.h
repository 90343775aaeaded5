// Enters what the records of one ring mean in the ledger.
#pragma once

#include "capture/runtime/programs.h"
#include "capture/runtime/stack.h"

// Set the first three, and zero the rest.
struct record_source {
    struct traced_programs *programs;
    struct traced_program *program;
    thread_id thread;
    struct ring_stack stack; // of the record being applied

    heap_id pool; // 0 for none
    // A block that is being resized is out of the books, as its address may be given out again.
    struct {
        block_number block;
        origin_id origin;
    } resized;
    origin_id moved; // of a mapping that is being moved, or 0
};

// Of the origin that each kind of record has.
extern const uint8_t record_kinds[RUNTIME_OP_COUNT];

// For a record that has frames. Returns false if it makes no sense.
bool record_apply(struct record_source *source, const struct runtime_record *record);
void record_apply_text(struct record_source *source, const struct runtime_record *record,
                       const char *text);
// After programs_renew().
void record_source_renew(struct record_source *source, const struct profile *old);
// After the last record of its thread.
void record_source_finish(struct record_source *source);
