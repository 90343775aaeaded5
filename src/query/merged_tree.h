// The whole call tree of an analysis, with the calls that share a path of functions merged. It is
// for what shows every path at once, as exports do; tree.h opens one branch at a time. It borrows
// the analysis. One thread at a time.
#pragma once

#include "base/buffer.h"
#include "query/analysis.h"

enum merged_kind { MERGED_TOP, MERGED_PROCESS, MERGED_THREAD, MERGED_FUNCTION };

struct merged_node {
    uint32_t parent; // an earlier node
    uint32_t label;  // see merged_tree_label()
    enum merged_kind kind;
    function_id function; // the first that it merges; 0 for the other kinds
    struct cost cost;
};

// Zero for the usual.
struct merged_style {
    bool shows_processes; // as "NAME-PID", above the functions
    bool shows_threads;   // as "NAME-TID"
    // Appends the label for a name. Calls are then merged by their labels, and not by function.
    void (*spell)(const char *name, bool is_kernel, struct buffer *label);
};

struct merged_tree {
    const struct analysis *analysis;
    struct merged_style style;
    struct merged_node *nodes; // an array. Node 0 is above all roots, and all others have weight

    struct intern_table labels;
    uint32_t *function_labels;
    uint32_t *thread_roots;
    uint32_t *call_nodes;  // without process and thread frames
    struct map root_calls; // with them: the node of a call under a root
    struct map children;
    call_id *climb;
};

void merged_tree_init(struct merged_tree *tree, const struct analysis *analysis,
                      struct merged_style style);
void merged_tree_deinit(struct merged_tree *tree);

// As the style spells it, or else the name as it is: any bytes.
static inline const char *merged_tree_label(const struct merged_tree *tree, uint32_t node)
{
    return intern_text(&tree->labels, tree->nodes[node].label);
}

// The leaf of a row of the analysis' series, which must have weight (analysis_weight()).
uint32_t merged_tree_node_of_row(struct merged_tree *tree, size_t row);
