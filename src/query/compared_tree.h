// The call trees of a comparison's first and last recording as one, merged by matched function:
// what a differential flame graph draws. It borrows the comparison. Once made, any number of
// threads may read it.
#pragma once

#include "query/comparison.h"

// What a box is as wide as. The larger is taken of each path's own cost and then summed, so that
// both what vanished and what is new have room.
enum path_width { WIDTH_BEFORE, WIDTH_AFTER, WIDTH_LARGER, WIDTH_COUNT };

struct compared_node {
    uint32_t key; // of its function
    uint32_t parent;
    uint32_t first_child; // 0 for none
    uint32_t next_sibling;
    double widths[WIDTH_COUNT]; // of a mean run, in the comparison's unit
};

// The own cost of a node in one run.
struct node_cost {
    uint32_t node;
    uint32_t run; // its place among the values of a measure
    double cost;
};

struct compared_tree {
    const struct comparison *comparison;
    struct compared_node *nodes; // an array, parents first. Node 0 is above all roots
    struct node_cost *costs;     // an array
};

void compared_tree_init(struct compared_tree *tree, const struct comparison *comparison);
void compared_tree_deinit(struct compared_tree *tree);

struct compared_box {
    uint32_t key;
    uint32_t depth; // 0 for a root
    double width;
    struct compared total; // without its measure
    double self_before;
    double self_after;
};

struct box_request {
    const uint32_t *path; // an array of keys to zoom to, as far as they lead
    enum path_width width;
    size_t pixels; // across the zoomed box. Narrower boxes than one are left out
    size_t most_boxes;
};

struct compared_boxes {
    // An array, depth first, starting with the way to the zoomed box. Siblings are in the order of
    // their larger width, whichever is asked for. They are judged together.
    struct compared_box *boxes;
    uint32_t root_depth; // the length of that way
    bool is_cut;         // the deepest levels were left out for `most_boxes`
};

// Free `boxes` with arrfree().
struct compared_boxes compared_tree_boxes(const struct compared_tree *tree,
                                          struct box_request request);
