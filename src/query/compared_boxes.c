// The part of a compared tree that is on screen, with the change of each path.
#include "base/array.h"
#include "query/compared_tree.h"

// Item 0 is above all roots. The children of an item stand side by side.
struct item {
    uint32_t node;
    uint32_t parent;
    uint32_t depth; // 1 for a root
    uint32_t first_child;
    uint32_t child_count;
    double larger;
};

static int compare_items(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    return a->larger != b->larger ? COMPARE(b->larger, a->larger) : COMPARE(a->node, b->node);
}

static void add_child(const struct compared_tree *tree, struct item **items, uint32_t parent,
                      uint32_t node)
{
    struct item *above = &(*items)[parent];
    if (!above->child_count++)
        above->first_child = (uint32_t)arrlenu(*items);
    struct item child = {node, parent, above->depth + 1,
                         .larger = tree->nodes[node].widths[WIDTH_LARGER]};
    arrput(*items, child);
}

static void descend(const struct compared_tree *tree, struct box_request request,
                    struct item **items)
{
    array_each (key, request.path) {
        uint32_t node = tree->nodes[arrlast(*items).node].first_child;
        while (node && tree->nodes[node].key != *key)
            node = tree->nodes[node].next_sibling;
        if (!node || tree->nodes[node].widths[request.width] <= 0)
            return;
        add_child(tree, items, (uint32_t)arrlenu(*items) - 1, node);
    }
}

// Adds what lies under the last item, a level at a time. Returns false if the limit ended that.
static bool open_levels(const struct compared_tree *tree, struct box_request request,
                        struct item **items)
{
    const struct compared_node *nodes = tree->nodes;
    uint32_t root = (uint32_t)arrlenu(*items) - 1;
    double narrowest = nodes[(*items)[root].node].widths[request.width] / (double)request.pixels;
    for (uint32_t id = root; id < arrlenu(*items); id++) {
        size_t first = arrlenu(*items);
        bool starts_level = id > root && (*items)[id].depth > (*items)[id - 1].depth;
        if (starts_level && first - root > request.most_boxes)
            return false;
        for (uint32_t node = nodes[(*items)[id].node].first_child; node;
             node = nodes[node].next_sibling)
            if (nodes[node].widths[request.width] >= narrowest && narrowest > 0)
                add_child(tree, items, id, node);
        qsort(*items + first, arrlenu(*items) - first, sizeof **items, compare_items);
    }
    return true;
}

static void add_own_cost(const struct comparison *comparison, const struct node_cost *cost,
                         struct compared_box *box)
{
    const struct compared_side *first = comparison->sides, *last = &arrlast(comparison->sides);
    if (cost->run < last->first_run)
        box->self_before += cost->cost / (double)first->run_count;
    else
        box->self_after += cost->cost / (double)last->run_count;
}

// `boxes` is by item.
static void sum_runs(const struct compared_tree *tree, const struct item *items,
                     struct compared_box *boxes)
{
    // A node that is not shown counts towards the nearest above it that is.
    AUTO_FREE uint32_t *owners = ALLOCATE(uint32_t, arrlenu(tree->nodes));
    for (uint32_t id = 0; id < arrlenu(items); id++)
        owners[items[id].node] = id;
    for (size_t node = 1; node < arrlenu(tree->nodes); node++)
        owners[node] = owners[node] ? owners[node] : owners[tree->nodes[node].parent];
    array_each (cost, tree->costs) {
        uint32_t id = owners[cost->node];
        boxes[id].total.measure.values[cost->run] += cost->cost;
        if (items[id].node == cost->node)
            add_own_cost(tree->comparison, cost, &boxes[id]);
    }
    for (size_t id = arrlenu(items); id-- > 1;)
        for (size_t run = 0; run < tree->comparison->run_count; run++)
            boxes[items[id].parent].total.measure.values[run] +=
                boxes[id].total.measure.values[run];
}

// By item, for free().
static struct compared_box *judge(const struct compared_tree *tree, const struct item *items,
                                  enum path_width width)
{
    const struct comparison *comparison = tree->comparison;
    size_t count = arrlenu(items);
    struct compared_box *boxes = ALLOCATE(struct compared_box, count);
    AUTO_FREE struct compared **rows = ALLOCATE(struct compared *, count);
    for (size_t id = 0; id < count; id++) {
        const struct compared_node *node = &tree->nodes[items[id].node];
        boxes[id] = (struct compared_box){node->key, items[id].depth - 1, node->widths[width]};
        rows[id] = &boxes[id].total;
        measure_init(&rows[id]->measure, comparison, comparison->is_timed);
    }
    sum_runs(tree, items, boxes);
    for (size_t id = 0; id < count; id++)
        measure_finish_weights(&rows[id]->measure, comparison);
    comparison_judge(comparison, rows + 1, count - 1);
    for (size_t id = 0; id < count; id++) {
        measure_deinit(&rows[id]->measure);
        rows[id]->measure = (struct measure){0};
    }
    return boxes;
}

struct compared_boxes compared_tree_boxes(const struct compared_tree *tree,
                                          struct box_request request)
{
    AUTO_ARRAY struct item *items = NULL;
    arrput(items, (struct item){0});
    descend(tree, request, &items);
    struct compared_boxes result = {.root_depth = arrlast(items).depth};
    result.is_cut = !open_levels(tree, request, &items);
    AUTO_FREE struct compared_box *boxes = judge(tree, items, request.width);
    AUTO_ARRAY uint32_t *pending = NULL;
    arrput(pending, 0);
    while (arrlenu(pending)) {
        uint32_t id = arrpop(pending);
        if (id)
            arrput(result.boxes, boxes[id]);
        for (uint32_t i = items[id].child_count; i-- > 0;)
            arrput(pending, items[id].first_child + i);
    }
    return result;
}
