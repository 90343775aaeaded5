// The heaviest part of a merged tree, in the order that a flame graph draws it.
#pragma once

#include "query/merged_tree.h"

struct merged_row {
    uint32_t node;
    uint32_t depth;    // 0 for the node above all roots
    uint64_t start;    // the weight that stands to its left
    uint64_t left_out; // the weight of its children that have no row
};

struct merged_limits {
    size_t nodes;
    uint32_t depth;
    uint64_t lightest; // the least weight that a node must have
};

// An array in depth-first order, with the heaviest child first. Its first row is node 0, which no
// limit counts.
struct merged_row *merged_outline(const struct merged_tree *tree, struct merged_limits limits);
