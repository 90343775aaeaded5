// Turns the lines of a call chain, which come leaf first, into a stack:
//
//     124c inner+0x1c (inlined)
//     124c work+0x1c (/usr/bin/app)
//       app.c:10
//
// Each distinct line is parsed once.
#pragma once

#include "formats/input/importer.h"

// Set the first member, and zero the rest.
struct chains {
    struct importer *importer;
    struct intern_table texts;
    bool *is_frame;          // an array, by text
    struct map links;        // by a frame's text and that of its source line
    struct chain_link *rows; // an array: those links
    struct map inlined;      // frames, by the outer frame and the link
    struct chain_step {
        uint32_t frame;
        uint32_t place; // or 0
    } * steps;          // an array: the texts of the chain that is being read
    frame_id *frames;
};

// False, with nothing added, if it is no frame.
bool chains_add_frame(struct chains *chains, struct reader text);
// The source line of the frame that was added last. False if that has one, or there is none.
bool chains_add_place(struct chains *chains, struct reader text);
// Ends the chain. `is_cut` if its outer frames are known to be missing.
stack_id chains_finish(struct chains *chains, bool is_cut);
void chains_deinit(struct chains *chains);
