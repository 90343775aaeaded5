#include "query/merged_outline.h"

// Where a node goes, and where its next child does.
struct place {
    uint32_t depth;
    uint32_t size; // of its subtree, in rows; 0 if it is left out
    uint32_t row;
    uint32_t next_row;
    uint64_t next_start;
};

struct candidate {
    uint64_t total;
    uint32_t depth;
    uint32_t node;
};

// A parent comes before its children, and a limit shortens all stacks of one weight alike.
static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    return a->depth != b->depth ? COMPARE(a->depth, b->depth) : COMPARE(a->node, b->node);
}

// An array, heaviest first.
static struct candidate *choose_nodes(const struct merged_node *nodes, struct merged_limits limits,
                                      struct place *places)
{
    struct candidate *chosen = NULL;
    for (uint32_t node = 1; node < arrlenu(nodes); node++) {
        uint32_t depth = places[node].depth = places[nodes[node].parent].depth + 1;
        if (depth <= limits.depth && nodes[node].cost.total >= limits.lightest)
            arrput(chosen, ((struct candidate){nodes[node].cost.total, depth, node}));
    }
    array_sort(chosen, compare_candidates);
    if (arrlenu(chosen) > limits.nodes)
        arrsetlen(chosen, limits.nodes);
    return chosen;
}

static struct merged_row make_row(const struct merged_tree *tree, uint32_t node, uint32_t depth,
                                  uint64_t start)
{
    struct cost cost = tree->nodes[node].cost;
    return (struct merged_row){node, depth, start, cost.total - cost.self};
}

struct merged_row *merged_outline(const struct merged_tree *tree, struct merged_limits limits)
{
    AUTO_FREE struct place *places = ALLOCATE(struct place, arrlenu(tree->nodes));
    AUTO_ARRAY struct candidate *chosen = choose_nodes(tree->nodes, limits, places);
    for (size_t i = arrlenu(chosen); i-- > 0;)
        places[tree->nodes[chosen[i].node].parent].size += ++places[chosen[i].node].size;
    struct merged_row *rows = NULL;
    arrput(rows, make_row(tree, 0, 0, 0));
    arrsetlen(rows, arrlenu(chosen) + 1);
    places[0].next_row = 1;
    array_each (next, chosen) {
        struct place *own = &places[next->node];
        struct place *parent = &places[tree->nodes[next->node].parent];
        own->row = parent->next_row;
        own->next_row = own->row + 1;
        own->next_start = parent->next_start;
        rows[own->row] = make_row(tree, next->node, own->depth, own->next_start);
        parent->next_row += own->size;
        parent->next_start += next->total;
        rows[parent->row].left_out -= next->total;
    }
    return rows;
}
