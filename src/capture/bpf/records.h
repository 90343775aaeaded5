// Turns the records of abi/tracer.h into events. One thread at a time.
#pragma once

#include "abi/tracer.h"
#include "capture/event.h"

// The pieces so far of one stack's memory.
struct assembly {
    uint32_t serial;
    struct buffer memory;
    struct tracer_kept *kept; // as the kernel has them
};

// Set the first two, and zero the rest.
struct record_decoder {
    struct rule_table *table;
    struct address_space own_code; // owned
    struct assembly *assemblies;   // an array, by CPU and slot
};

void record_decoder_deinit(struct record_decoder *decoder);
void record_decoder_add_piece(struct record_decoder *decoder, const struct tracer_piece *piece);
// For any other record. The event points into it, and into the decoder.
void record_decoder_read(struct record_decoder *decoder, struct bytes record, struct event *event);

// One folder for each architecture implements this.
struct registers registers_of_task(const struct task_registers *saved);
