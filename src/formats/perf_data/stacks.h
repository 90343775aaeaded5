// Makes a stack of whatever a sample of perf's has: a call chain, a copy of the stack, the
// processor's record of calls, or just its own address.
#pragma once

#include "formats/perf_data/modules.h"
#include "model/stack_builder.h"

// Samples, by where their callers in user space come from.
struct stack_tally {
    uint64_t bare; // nowhere: none were asked for
    uint64_t chained;
    uint64_t copied;
    uint64_t foreign_copies; // of another architecture, which cannot be unwound
    uint64_t branched;
    uint64_t at_limit; // as long as a chain or the processor's record may be, and so cut
};

struct stacks {
    struct modules *modules; // set this and the builder's profile, and zero the rest
    struct stack_builder builder;
    struct stack_tally tally;
    struct unwound_stack unwound;
    frame_id *frames; // of the stack at hand, leaf first
    struct known_frame *known_frames;
    struct known_stack *known_stacks;
};

struct recorded_sample {
    struct record_sample fields;
    const struct perf_event_attr *attributes;
    const struct record_format *format;
    const struct address_space *space;
    unsigned mode; // PERF_RECORD_MISC_KERNEL and the like
};

void stacks_deinit(struct stacks *stacks);
stack_id stacks_add(struct stacks *stacks, const struct recorded_sample *sample);
