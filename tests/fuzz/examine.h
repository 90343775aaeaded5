// Does with a file what the commands would, as one that opens must not break a report either.
#pragma once

#include "formats/foreign.h"
#include "fuzz.h"
#include "views/render.h"

// What makes the choices, so that an input always meets the same.
struct dice {
    uint64_t state;
};

static inline size_t dice_roll(struct dice *dice, size_t sides)
{
    return random_below(&dice->state, sides);
}

struct dice dice_of(struct bytes input);

// Opens no file that the input names.
extern const struct open_options examine_warily;

// Close the recording even if it returns false.
bool examine_open(struct bytes file, const struct open_options *options,
                  struct recording *recording);
// Runs a query, and writes a few views and exports of it. A replay writes all, also without a
// query.
void examine(const struct recording *recording, struct bytes input);
// Both of those, if the file is of that format.
void examine_as(const struct foreign_format *format, struct bytes file,
                const struct open_options *options);

// Applies a few options that name what the recording holds. They may not fit together.
struct error *examine_pick_query(const struct profile_index *index, struct dice *dice,
                                 struct query *query);

// A stream that keeps nothing. If `is_text`, a control character that is written to it is a fault.
FILE *examine_open_sink(bool is_text);
void examine_close_sink(FILE **sink);
#define AUTO_SINK CLEANUP(examine_close_sink)
