// What the functions of a recording that is still being written have cost so far. One thread at a
// time.
#pragma once

#include "model/profile.h"

struct live_event {
    stack_id stack;
    thread_id thread;
    uint64_t time_ns;
    uint64_t weight;
};

// It starts as zeros.
struct live_weights {
    uint64_t *by_stack; // an array
    // Generated code gets its name later, and by the time, so the latest events in it stay apart.
    struct live_event *recent; // an array
    uint64_t *by_frame;        // an array: the earlier ones, by the frame that was meant
    struct rename_table renames;
};

void live_weights_add(struct live_weights *weights, const struct profile *profile,
                      struct live_event event);
// Takes the profile's renames over.
void live_weights_rename(struct live_weights *weights, struct profile *profile);
// For free(). Names lag a little behind stacks, and what has none yet is left out.
uint64_t *live_weights_by_function(const struct live_weights *weights,
                                   const struct profile *profile);
void live_weights_deinit(struct live_weights *weights);
