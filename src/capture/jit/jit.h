// Names the code that the target's processes generate, from the jitdump or else the perf map of
// each. All calls come from the recorder's thread.
#pragma once

#include "capture/jit/sites.h"
#include "capture/roots.h"

// One program that has generated code.
struct jit_process;

// Set the first three, and zero the rest.
struct jit {
    struct jit_output output;
    struct roots *roots;            // borrowed
    uid_t first_uid;                // of a launched command; or our own
    uint64_t event_ns;              // the time of the event at hand
    struct jit_process **processes; // an array
    struct map pids;                // all that have been followed
    struct map parents;             // by pid, of every process that was seen to fork off
    struct map births_ns;           // the same
    struct map root_sets;           // by root
    struct anchor first_anchor;     // once a jitdump has been found
    bool is_ending;                 // its owner sets this before the last jit_tend()
    bool has_ended_cut;             // a program that is gone left its file within a record
};

struct jit_fork {
    const struct jit_process *parent; // may be NULL
    uint32_t parent_pid;
    uint32_t pid;
    struct jit_fork_time time;
};

void jit_deinit(struct jit *jit);
// These two set `*process`, which starts as NULL, once a program turns out to have generated code.
void jit_see_mapping(struct jit *jit, const struct event *event, const struct module *module,
                     struct jit_process **process);
void jit_see_fork(struct jit *jit, const struct jit_fork *fork, struct jit_process **process);
// The stack of the event at hand. `process` may be NULL.
void jit_see_stack(struct jit *jit, struct jit_process *process, node_id leaf);
// Follows a jitdump that was not found by its mapping. Takes over the descriptor.
void jit_adopt_dump(struct jit_process *process, int descriptor);
// A frame that the process may be at, at any time, without this being told again.
void jit_see_frame(struct jit *jit, struct jit_process *process, frame_id frame);
// The program is gone. `process` may be NULL, and must not be used again.
void jit_release(struct jit_process *process);
// Reads what is new in the files, and adds to the profile the renames that follow from it.
void jit_tend(struct jit *jit);
