// A flame graph as it is being drawn, from the top down: what the files of flame_svg.h share.
#pragma once

#include "query/merged_outline.h"
#include "views/flame_colours.h"

// In pixels. web/src/svg has the same.
enum { PICTURE_WIDTH = 1200, MARGIN = 12 };
#define LETTER_WIDTH 6.65

struct picture {
    const struct analysis *analysis;
    struct merged_tree tree;
    struct merged_row *rows; // an array
    struct flame_colours colours;
    struct buffer body;
    unsigned height; // so far
};

void picture_add_frames(struct picture *picture);
