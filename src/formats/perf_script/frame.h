// The text of a frame, "124c work+0x1c (/usr/bin/app)", and of the source line that may follow it.
#pragma once

#include "base/reader.h"

// It borrows from the text.
struct script_frame {
    uint64_t address;
    struct bytes digits; // of that
    struct bytes symbol; // empty where the text has none, or "[unknown]"
    struct bytes module; // likewise
    bool has_symbol_field;
    bool has_module_field;
    bool is_kernel;
    bool is_inlined; // into the frame after it
    struct bytes file;
    uint32_t line;
};

bool script_frame_parse(struct reader text, struct script_frame *frame);
// Adds what a source line says: "app.c:10 (inlined)". Any text will do.
void script_frame_parse_place(struct reader text, struct script_frame *frame);
