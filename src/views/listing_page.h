// What the files that write a listing as text share.
#pragma once

#include "views/listing.h"

struct page {
    const struct listing *listing;
    struct listing_layout layout;
    struct terminal terminal;
    FILE *out;
    struct buffer line; // printable; the one being made
    size_t hidden;      // rows left out for being far from any cost
};

// The source lines or the instructions of a listing: rows of `stride` bytes that each hold a tally.
struct page_rows {
    const struct listing_tally *first;
    size_t stride;
    size_t count;
};

#define PAGE_ROWS(array) \
    ((struct page_rows){(array) ? &(array)->tally : NULL, sizeof *(array), arrlenu(array)})

// Counts the row as hidden if it is not to be shown.
bool page_shows(struct page *page, struct page_rows rows, size_t index);
// For rows too many to take in at a glance, lists the hottest by what `name_row` appends.
void page_write_hottest(struct page *page, struct page_rows rows,
                        void (*name_row)(struct page *page, size_t index));
void page_write_heading(struct page *page, const char *title, const char *warning,
                        const char *columns);
void page_write_gap(struct page *page);
// A row for each callee, from `column` on.
void page_write_callees(struct page *page, const struct listing_tally *tally, size_t column);

// These add to the line.
void page_add_costs(struct page *page, const struct listing_tally *tally, uint32_t loop);
void page_add_place(struct page *page, const struct location *place);
// Shortens a name, or text that holds names, so that it leaves `spare` columns.
void page_add_name(struct page *page, const char *name, size_t spare);
// Adds at least one space.
void page_pad_to(struct page *page, size_t column);
// The columns that the line has left.
size_t page_room(struct page *page);
// Writes the line, cut to the page, and starts another.
void page_end_line(struct page *page, enum colour colour);
enum colour page_heat(const struct page *page, struct cost cost);

void page_write_assembly(struct page *page);
