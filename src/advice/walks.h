// Finds the loops that skip most of the memory that they fetch, and what would mend each.
#pragma once

#include "advice/streams.h"
#include "model/fields.h"

// Addresses that are this far apart compete for one set of L1.
enum { WALK_CACHE_WAY_BYTES = 4096 };

enum walk_remedy {
    WALK_SWAP,    // an outer loop goes along the data
    WALK_TILE,    // it does, but goes across another array, as in a transposition
    WALK_SPLIT,   // it takes a few fields of large structs
    WALK_REORDER, // no loop of this function is seen to go along the data
};

struct walk {
    const struct hot_loop *loop;
    struct stream stream;  // of those that skip, the one that is waited for most
    uint64_t stride_bytes; // 0 where unknown
    uint64_t rounds;       // likewise
    bool may_be_unrolled;  // and those two be of the compiled loop, and not of the source's
    unsigned used_bytes;   // of each line
    uint64_t waited;       // the time at all accesses that skip
    uint64_t chained;      // and in a chain of rounds that a swap would end
    uint64_t saving;
    enum walk_remedy remedy;
    const struct hot_loop *along; // the outer loop, for a swap or tiles
    struct named_field field;     // for a split; its name may be empty
};

// For an innermost loop. False unless that is likely what much of its time goes to.
bool walk_find(struct review *review, const struct hot_loop *loop, struct walk *walk);
