#include "query/compared_tree.h"

#include "base/array.h"

struct builder {
    struct compared_tree *tree;
    struct map children; // nodes, by parent and key
};

static uint32_t child_of(struct builder *builder, uint32_t parent, uint32_t key)
{
    struct compared_tree *tree = builder->tree;
    uint64_t *slot = map_slot(&builder->children, map_pair(parent, key));
    if (!*slot) {
        struct compared_node node = {key, parent, .next_sibling = tree->nodes[parent].first_child};
        *slot = tree->nodes[parent].first_child = (uint32_t)arrlenu(tree->nodes);
        arrput(tree->nodes, node);
    }
    return (uint32_t)*slot;
}

// A call from one piece of a matched function to another, as from `parse` to `parse.part.0`, is in
// one build and not in the next. Recursion is in both.
static bool stays_inside(const struct comparison *comparison, size_t side, call_id call)
{
    const struct analysis *analysis = comparison->sides[side].analysis;
    call_id parent = analysis->calls->parent[call];
    uint32_t key = function_match_call(&comparison->match, side, analysis, call);
    return parent && key == function_match_call(&comparison->match, side, analysis, parent) &&
           (comparison->match.functions[key].is_lump ||
            analysis_function(analysis, call) != analysis_function(analysis, parent));
}

// Returns the node of each call that has weight, for free().
static uint32_t *merge_calls(struct builder *builder, size_t side)
{
    const struct comparison *comparison = builder->tree->comparison;
    const struct analysis *analysis = comparison->sides[side].analysis;
    const struct call_table *calls = analysis->calls;
    uint32_t *nodes = ALLOCATE(uint32_t, calls->count);
    for (call_id call = 1; call < calls->count;) {
        if (!analysis_total(analysis, call)) {
            call = calls->end[call];
            continue;
        }
        uint32_t above = nodes[calls->parent[call]];
        uint32_t key = function_match_call(&comparison->match, side, analysis, call);
        nodes[call] = stays_inside(comparison, side, call) ? above : child_of(builder, above, key);
        call++;
    }
    return nodes;
}

static void add_side(struct builder *builder, size_t side, enum path_width width)
{
    struct compared_tree *tree = builder->tree;
    const struct compared_side *of = &tree->comparison->sides[side];
    AUTO_FREE uint32_t *nodes = merge_calls(builder, side);
    for (size_t run = 0; run < of->run_count; run++) {
        CLEANUP(compared_run_deinit) struct compared_run one;
        compared_run_init(&one, tree->comparison, side, run);
        for (call_id call = 0; call < one.analysis->calls->count; call++) {
            if (!analysis_self(one.analysis, call))
                continue;
            double cost = (double)analysis_self(one.analysis, call) * of->unit_per_weight;
            arrput(tree->costs,
                   ((struct node_cost){nodes[call], (uint32_t)(of->first_run + run), cost}));
            tree->nodes[nodes[call]].widths[width] += cost / (double)of->run_count;
        }
    }
}

void compared_tree_init(struct compared_tree *tree, const struct comparison *comparison)
{
    *tree = (struct compared_tree){comparison};
    arrput(tree->nodes, (struct compared_node){0});
    struct builder builder = {tree};
    add_side(&builder, 0, WIDTH_BEFORE);
    add_side(&builder, arrlenu(comparison->sides) - 1, WIDTH_AFTER);
    map_deinit(&builder.children);
    // So far the widths are of a node's own cost.
    array_each (node, tree->nodes)
        node->widths[WIDTH_LARGER] = MAXIMUM(node->widths[WIDTH_BEFORE], node->widths[WIDTH_AFTER]);
    for (size_t id = arrlenu(tree->nodes); id-- > 1;)
        for (size_t width = 0; width < WIDTH_COUNT; width++)
            tree->nodes[tree->nodes[id].parent].widths[width] += tree->nodes[id].widths[width];
}

void compared_tree_deinit(struct compared_tree *tree)
{
    arrfree(tree->nodes);
    arrfree(tree->costs);
}
