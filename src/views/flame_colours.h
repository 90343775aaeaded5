// The viewer's colours for the boxes of a flame graph, as classes of a style sheet. They are in
// sRGB, which every reader of SVG knows. web/src/ui/palette.ts and flame/draw.ts have the same.
#pragma once

#include "base/buffer.h"
#include "query/index.h"

enum { FLAME_GREY = 0, FLAME_COLOUR_COUNT = 48 };

struct flame_colours {
    const struct profile_index *index;
    uint8_t *tints; // by module
    bool is_used[FLAME_COLOUR_COUNT];
};

void flame_colours_init(struct flame_colours *colours, const struct profile_index *index);
void flame_colours_deinit(struct flame_colours *colours);
// The N of a function's class, "cN".
unsigned flame_colours_choose(struct flame_colours *colours, function_id function);
// Appends a rule for each class that was chosen, and for FLAME_GREY.
void flame_colours_write(const struct flame_colours *colours, bool is_dark, struct buffer *out);
