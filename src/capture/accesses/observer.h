// Turns the registers of samples into a profile's table of accesses. Only code that is sampled
// again and again is decoded. Addresses stay in memory, and the profile gets their summaries. One
// thread at a time.
#pragma once

#include "binary/address_probe.h"
#include "unwind/address_space.h"
#include "unwind/architecture.h"

// A zeroed one is ready.
struct access_observer {
    struct map visits; // by access_key(): the samples so far at an instruction without a probe
    struct map points; // and what is kept for one with a probe
    struct map by_instruction;
    struct observed_access **accesses; // an array
    uint64_t sample_count;
};

// For a sample in user space, whose stack has been added to the profile. `registers` must be all
// there.
void access_observer_add(struct access_observer *observer, const struct address_space *space,
                         uint32_t tid, const struct registers *registers);
// Adds the summaries of hot accesses whose samples have doubled since their last. If `is_last`, any
// growth will do.
void access_observer_report(struct access_observer *observer, bool is_last,
                            struct access_table *table);
void access_observer_deinit(struct access_observer *observer);

// The architecture's part: puts 64-bit registers in the order of register_id.
void registers_for_probe(const struct registers *registers, uint64_t values[PROBE_REGISTER_COUNT]);
