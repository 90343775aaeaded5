// How the cost of each function differs between the ranks of a tally. Any thread may call.
#pragma once

#include "query/rank_tally.h"

// A rank that never ran the function counts as 0. Of equal ranks, the first is named.
struct rank_extremes {
    uint64_t least;
    uint64_t most;
    uint64_t sum;
    uint32_t least_rank; // rows of the tally's `ranks`
    uint32_t most_rank;
    uint32_t next_rank; // while it is made: the first that has not been entered
};

struct rank_spread {
    struct rank_extremes self;
    struct rank_extremes total;
};

// By function, for free().
struct rank_spread *rank_spread_find(const struct rank_tally *tally);
