// What the tables and words about a trend or a growth share.
#pragma once

#include "query/trend.h"
#include "views/diff/cells.h"

// One quantity over all recordings.
struct diff_line {
    const struct matched_function *function; // NULL for the whole
    const char *name;
    const struct compared *compared;
    enum metric_unit unit;
    double rank;
};

// An array: the whole, and then the functions' own costs. With sizes, those that cost most at the
// largest come first, and otherwise those that moved most. Adds what it leaves out to `table`,
// which keeps the name of the whole.
struct diff_line *diff_list_lines(const struct diff_request *request, struct table *table);
// Appends "2.1× at 512 KiB (L1 → L2), ...", or nothing.
void diff_describe_jumps(const struct diff_request *request, const struct growth *growth,
                         struct buffer *text);
// Whether the answer speaks of the whole: not if one function is nearly all of it.
bool diff_growth_needs_whole(const struct diff_request *request);
// Appends the answer. If that speaks of the whole, `text` must end with its name.
void diff_say_growth(const struct diff_request *request, name_writer *write_name,
                     struct buffer *text);
// For free(): "n", "n (or n log n)", "n or n²", "n?", or why no law fits.
char *diff_describe_laws(const struct growth *growth);
// Warns if the numbers in the commands' arguments are not in the order of the sizes.
void diff_note_size_order(const struct diff_request *request, struct notice **notices);
