// What the tables of compute, MPI, I/O and OpenMP waiting share.
#pragma once

#include "query/rank_tally.h"
#include "views/view.h"

// The start of each of their rows.
struct effort_row {
    struct row_head head;
    uint64_t total;
    struct effort_split split;
    const char *shares[EFFORT_COUNT];
    const char *picture;
};

// The columns are `before`, the total, the efforts, and `after`. Text leaves out the efforts that
// the tally has none of.
void effort_cells_begin(struct table *table, const struct rank_tally *tally,
                        const struct column *before, const struct column *after, size_t row_size);
// A picture of full length stands for `longest`.
struct effort_row effort_cells_make(struct table *table, const struct effort_split *split,
                                    uint64_t longest);
// Says what the picture's characters stand for, for free().
char *effort_cells_legend(const struct rank_tally *tally);
// What the split rests on, and what it cannot tell.
void effort_cells_note(const struct rank_tally *tally, struct notice **notices);
