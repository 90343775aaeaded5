// The addresses of generated code that one process was seen at, and when. They are matched with
// what its lineage says, however much later that comes, and the result is renames
// (model/renames.h). Times are on CLOCK_MONOTONIC.
#pragma once

#include "capture/jit/lineage.h"
#include "model/stack_builder.h"
#include "unwind/known_module.h"

// Where renames, and the frames and code that they mean, go. All is borrowed.
struct jit_output {
    struct stack_builder *builder;
    struct known_module *module;  // GENERATED_MODULE
    const struct image ***images; // for known_module_row()
    struct generated *generated;
    uint64_t origin_ns; // the time that the recording counts from
};

struct jit_site {
    frame_id frame;
    uint32_t code; // the number of the last that it was matched with, or 0
    const struct generated_piece *inherited; // what lay there at the fork, or NULL
    uint64_t from_ns;                        // when it was first seen since it was last settled
    uint64_t last_ns;                        // and last
    uint64_t doubt_until_ns;                 // up to when the match is in doubt
    bool is_open;                            // code that is still to be read may bear on it
    bool is_seen_anew;
    bool surely_inherits;
};

// Set the first two members, and zero the rest.
struct jit_sites {
    uint32_t pid;
    uint64_t taken_over_ns; // when another program gave up the pid; 0 if none had it

    struct jit_site *all; // an array
    struct map by_frame;  // indices, plus 1
    uint32_t *open;       // an array of indices
    struct map doubts;    // pieces, by a hash of their name
    size_t known_codes;
};

// The process was at `frame` from `time_ns` to `last_ns`.
void jit_sites_see(struct jit_sites *sites, const struct jit_output *output, frame_id frame,
                   uint64_t time_ns, uint64_t last_ns);
void jit_sites_match(struct jit_sites *sites, const struct jit_output *output,
                     struct jit_lineage *lineage);
// For when another log takes the place of the first.
void jit_sites_forget_codes(struct jit_sites *sites);
void jit_sites_deinit(struct jit_sites *sites);
