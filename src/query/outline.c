#include "query/outline.h"

#include "base/array.h"
#include "base/priority_queue.h"

// Item 0 is the root. The children of an item stand side by side, heaviest first.
struct item {
    struct branch branch;
    uint32_t depth;
    uint32_t parent;
    uint32_t first_child;
    uint32_t child_count;
    uint32_t shown_children;
};

struct search {
    struct tree *tree;
    struct outline_limits limits;
    struct item *items;
    struct priority_item *candidates;
    struct priority_item *heaviest; // the totals of the best so far, as many as there are rows
};

// Whatever is lighter than that many others would never get its turn.
static uint64_t raise_floor(struct search *search, const struct branch *children)
{
    size_t rows = search->limits.rows;
    if (!rows)
        return 0;
    array_each (child, children) {
        if (arrlenu(search->heaviest) < rows)
            priority_push(&search->heaviest, child->cost.total, 0);
        else if (child->cost.total > search->heaviest->key)
            priority_delay_first(search->heaviest, child->cost.total);
    }
    return arrlenu(search->heaviest) == rows ? search->heaviest->key : 0;
}

// Leaves, heaviest first, the children that have a chance to be shown.
static void keep_showable(struct search *search, struct branch **children)
{
    struct outline_limits limits = search->limits;
    uint64_t floor = raise_floor(search, *children);
    size_t count = 0;
    array_each (child, *children)
        if (child->cost.total >= floor && child->cost.total >= limits.lightest)
            (*children)[count++] = *child;
    if (!count) {
        arrfree(*children);
        return;
    }
    qsort(*children, count, sizeof **children, tree_compare_branches);
    arrsetlen(*children, limits.rows ? MINIMUM(count, limits.rows) : count);
}

static void open_item(struct search *search, uint32_t id, const struct branch *branch)
{
    AUTO_ARRAY struct branch *children = tree_children(search->tree, branch);
    search->items[id].first_child = (uint32_t)arrlenu(search->items);
    search->items[id].child_count = (uint32_t)arrlenu(children);
    uint32_t depth = search->items[id].depth + 1;
    keep_showable(search, &children);
    array_each (child, children)
        child->is_wanted = tree_has_children(child) && depth != search->limits.depth;
    tree_gather(search->tree, branch, children);
    array_each (child, children) {
        priority_push(&search->candidates, UINT64_MAX - child->cost.total, arrlenu(search->items));
        arrput(search->items, ((struct item){*child, depth, id}));
    }
}

static struct outline_row *list_rows(const struct item *items)
{
    struct outline_row *rows = NULL;
    AUTO_ARRAY uint32_t *pending = NULL;
    arrput(pending, 0);
    while (arrlenu(pending)) {
        const struct item *item = &items[arrpop(pending)];
        bool has_more = tree_has_children(&item->branch) &&
                        (!item->child_count || item->shown_children < item->child_count);
        if (item != items)
            arrput(rows, ((struct outline_row){item->branch.function, item->depth - 1,
                                               item->branch.cost, has_more}));
        for (uint32_t i = item->shown_children; i-- > 0;)
            arrput(pending, item->first_child + i);
    }
    return rows;
}

struct outline_row *outline_make(struct tree *tree, const struct branch *root,
                                 struct outline_limits limits, bool *is_cut)
{
    struct search search = {tree, limits};
    arrput(search.items, (struct item){0});
    open_item(&search, 0, root);
    for (size_t shown = 0; arrlenu(search.candidates) && (!limits.rows || shown < limits.rows);
         shown++) {
        uint32_t id = (uint32_t)priority_pop(search.candidates).value;
        struct item item = search.items[id];
        search.items[item.parent].shown_children++;
        if (item.branch.is_wanted)
            open_item(&search, id, &item.branch);
        arrfree(search.items[id].branch.members);
    }
    struct outline_row *rows = list_rows(search.items);
    *is_cut = search.items[0].shown_children < search.items[0].child_count;
    array_each (item, search.items)
        arrfree(item->branch.members);
    arrfree(search.items);
    arrfree(search.candidates);
    arrfree(search.heaviest);
    return rows;
}
