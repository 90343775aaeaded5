// The addresses of generated code that one process was seen at, and when. They are matched with
// what its log says, however much later that comes, and the result is renames (model/renames.h).
// Times are on CLOCK_MONOTONIC.
#pragma once

#include "capture/catalog.h"
#include "capture/jit/log.h"
#include "model/stack_builder.h"

// Where renames, and the frames and code that they mean, go. All is borrowed.
struct jit_output {
    struct stack_builder *builder;
    struct catalog *catalog;
    struct generated *generated;
    uint64_t origin_ns; // the time that the recording counts from
};

struct jit_site {
    frame_id frame;
    uint32_t code;           // the number of the last that it was matched with, or 0
    uint64_t from_ns;        // when it was first seen since it was last settled
    uint64_t last_ns;        // and last
    uint64_t doubt_until_ns; // up to when the match is in doubt
    bool is_open;            // code that is still to be read may bear on it
    bool is_seen_anew;
};

// Set the first three members, and zero the rest.
struct jit_sites {
    uint32_t pid;
    bool has_our_files;
    uint64_t taken_over_ns; // when another program gave up the pid; 0 if none had it

    struct jit_site *all; // an array
    struct map by_frame;  // indices, plus 1
    uint32_t *open;       // an array of indices
    struct map pieces;    // by the number of their code
    size_t known_codes;
};

void jit_sites_see(struct jit_sites *sites, const struct jit_output *output, frame_id frame,
                   uint64_t time_ns);
void jit_sites_match(struct jit_sites *sites, const struct jit_output *output,
                     const struct jit_log *log);
// For when another log takes the place of the first.
void jit_sites_forget_codes(struct jit_sites *sites);
void jit_sites_deinit(struct jit_sites *sites);
