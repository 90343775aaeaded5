// One line of folded stacks, taken apart. What comes out borrows from the line.
#pragma once

#include "base/reader.h"

// In billionths. The sum of any file's fits.
typedef unsigned __int128 folded_weight;

#define FOLDED_ONE UINT64_C(1000000000)

enum folded_kind { FOLDED_BLANK, FOLDED_COMMENT, FOLDED_STACK };

struct folded_frame {
    struct bytes name;
    struct bytes file;
    uint32_t line;
    bool is_kernel;
    bool is_inlined; // into the frame before it
};

// Drops the blanks around a line too.
enum folded_kind folded_classify(struct reader *line);
// Takes the weight off the end of a line. Returns why there is none, or NULL.
const char *folded_take_weight(struct reader *line, folded_weight *weight);
// `text` is what stands between two semicolons.
struct folded_frame folded_parse_frame(struct bytes text);
