// Turns the stack of an event into a node of the profile, and counts why stacks are cut.
#pragma once

#include "capture/tasks.h"
#include "model/stack_builder.h"

// Set `tasks` and the builder's profile, and zero the rest.
struct stacker {
    struct tasks *tasks;
    struct stack_builder builder;
    struct unwound_stack unwound;
    // By a hash of frames that came unwound to their root: the node, and above it whether the run's
    // `stack_depth` cut it.
    struct map known;
};

void stacker_deinit(struct stacker *stacker);
// For a profile that has lost them.
void stacker_forget_nodes(struct stacker *stacker);
// The user's frames, then the kernel's. 0 if it has neither. `is_in_kernel` is false where the
// thread surely ran its own code, and so has a stack.
node_id stacker_add(struct stacker *stacker, struct task *task, const struct sample_event *sample,
                    bool is_in_kernel);
// The root of a stack that is cut, and the whole of one that is not known.
node_id stacker_truncated(struct stacker *stacker);
// `parent`, which may be 0, with a marker (model/markers.h) as its leaf.
stack_id stacker_mark(struct stacker *stacker, node_id parent, uint64_t marker);
