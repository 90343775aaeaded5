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
    struct chain_link *links; // an array, with a placeholder
    uint32_t *link_of_text;   // an array: that of a frame without a source line, or 0
    struct map placed;        // links, by such a link and the text of a source line
    struct map inlined;       // frames, by the outer frame and the link
    uint32_t *steps;          // an array: the links of the chain that is being read
    frame_id *frames;
};

// False, with nothing added, if it is no frame.
bool chains_add_frame(struct chains *chains, struct reader text);
// The source line of the frame that was added last. False if that has one, or there is none.
bool chains_add_place(struct chains *chains, struct reader text);
// Ends the chain. `is_cut` if its outer frames are known to be missing.
stack_id chains_finish(struct chains *chains, bool is_cut);
void chains_deinit(struct chains *chains);
