// A call tree as someone browses it: the rows that show when certain paths are open, and the
// commands that open many at once. Paths are arrays of functions, from the top down.
#pragma once

#include "query/call_counts.h"
#include "query/path_set.h"
#include "query/tree.h"

enum browse_kind {
    BROWSE_TREE,     // the roots of the stacks, and what they call
    BROWSE_HEAVY,    // every function, and the callers that its self weight came through
    BROWSE_BRANCHES, // every function, and what it calls
    BROWSE_KIND_COUNT
};

enum browse_order {
    ORDER_SELF,
    ORDER_TOTAL,
    ORDER_NAME,
    ORDER_MODULE,
    ORDER_FILE,
    // Rows that lack one of these come last, whichever way it goes.
    ORDER_CALLS,
    ORDER_SELF_PER_CALL,
    ORDER_TOTAL_PER_CALL,
    ORDER_RATIO,
};

// All borrowed.
struct browse {
    const struct analysis *analysis;
    const struct cost *costs; // by function; a tree needs none
    enum browse_kind kind;
    enum browse_order order; // numbers fall and text rises, unless it is reversed
    bool is_reversed;
    const bool *matches; // by function, or NULL. Where the top lists every function, only these
    struct path_set *open;
    const struct call_counts *counts; // or NULL
    const double *ratios;             // for ORDER_RATIO: by function, or NAN
};

struct browse_row {
    function_id function;
    uint32_t depth;
    struct cost cost;
    bool has_children;
    bool is_open;
};

// An array, in depth-first order.
struct browse_row *browse_rows(const struct browse *browse);

// Each adds to the open paths, and may move `*path` to the row that is then of most interest. It
// returns false if a limit kept it from opening all that it should.
typedef bool browse_command(const struct browse *browse, function_id **path);

// Follows the heaviest child for as long as that outweighs its parent's own code.
browse_command browse_open_hottest;
// Everything under the path, heaviest first.
browse_command browse_open_all;
// In a tree: the paths to the heaviest matches.
browse_command browse_open_matches;
