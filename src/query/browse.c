#include "query/browse.h"

#include "base/array.h"
#include "base/priority_queue.h"
#include "query/browse_sort.h"
#include "query/outline.h"

enum { MOST_ROWS_OPENED = 2000, MOST_MATCHES_OPENED = 10 };

static void begin(const struct browse *browse, struct tree *tree)
{
    tree_init(tree, browse->analysis, browse->kind == BROWSE_HEAVY ? TREE_CALLERS : TREE_CALLEES);
}

static struct branch *list_functions(const struct browse *browse)
{
    struct branch *branches = NULL;
    for (function_id id = 0; id < browse->analysis->index->by_function.count; id++)
        if (browse->costs[id].total && (!browse->matches || browse->matches[id]))
            arrput(branches, ((struct branch){id, .cost = browse->costs[id]}));
    return branches;
}

static void gather_functions(struct tree *tree, struct branch *branches)
{
    AUTO_ARRAY function_id *wanted = NULL;
    array_each (branch, branches)
        if (branch->is_wanted)
            arrput(wanted, branch->function);
    AUTO_ARRAY struct branch *roots = tree_of_functions(tree, wanted);
    const struct branch *root = roots;
    array_each (branch, branches) {
        if (!branch->is_wanted || !root)
            continue;
        branch->members = root->members;
        // Under a recursive function stands its inner call, which has the rest of its self cost.
        branch->cost = tree->direction == TREE_CALLEES ? root->cost : branch->cost;
        root++;
    }
}

// The children of one open branch, and how many of them have been listed.
struct level {
    struct branch *branches;
    path_id path;
    size_t listed;
};

static bool has_children(const struct browse *browse, size_t depth, const struct branch *branch)
{
    return browse->kind == BROWSE_HEAVY && depth == 0 ? branch->cost.self > 0
                                                      : tree_has_children(branch);
}

static struct level open_level(const struct browse *browse, struct tree *tree,
                               const struct branch *parent, path_id path)
{
    bool lists_functions = !path && browse->kind != BROWSE_TREE;
    struct branch *branches =
        lists_functions ? list_functions(browse) : tree_children(tree, parent);
    // A caller's row has one figure, which is its total.
    struct browse_sorting sorting = {browse, browse->order, path ? parent : NULL};
    if (path && browse->kind == BROWSE_HEAVY && browse->order == ORDER_SELF)
        sorting.order = ORDER_TOTAL;
    browse_sort_rows(&sorting, &branches);
    array_each (branch, branches)
        branch->is_wanted = path_set_find(browse->open, path, branch->function) &&
                            has_children(browse, path != 0, branch);
    if (lists_functions)
        gather_functions(tree, branches);
    else
        tree_gather(tree, parent, branches);
    return (struct level){branches, path};
}

struct browse_row *browse_rows(const struct browse *browse)
{
    CLEANUP(tree_deinit) struct tree tree;
    begin(browse, &tree);
    CLEANUP(branch_deinit) struct branch top = tree_top(&tree);
    AUTO_ARRAY struct level *levels = NULL;
    arrput(levels, open_level(browse, &tree, &top, 0));
    struct browse_row *rows = NULL;
    while (arrlenu(levels)) {
        struct level *level = &arrlast(levels);
        if (level->listed == arrlenu(level->branches)) {
            tree_free_branches(&level->branches);
            arrsetlen(levels, arrlenu(levels) - 1);
            continue;
        }
        struct branch *branch = &level->branches[level->listed++];
        uint32_t depth = (uint32_t)arrlenu(levels) - 1;
        arrput(rows, ((struct browse_row){branch->function, depth, branch->cost,
                                          has_children(browse, depth, branch), branch->is_wanted}));
        if (branch->is_wanted) {
            struct level inner = open_level(
                browse, &tree, branch, path_set_find(browse->open, level->path, branch->function));
            branch_deinit(branch);
            arrput(levels, inner);
        }
    }
    return rows;
}

// Has no members if the path leads nowhere.
static struct branch find_branch(const struct browse *browse, struct tree *tree,
                                 const function_id *path)
{
    struct branch branch = tree_top(tree);
    array_each (function, path) {
        if (function == path && browse->kind == BROWSE_BRANCHES &&
            *function < browse->analysis->index->by_function.count) {
            AUTO_ARRAY struct branch *roots = NULL;
            arrput(roots, ((struct branch){*function, .is_wanted = true}));
            gather_functions(tree, roots);
            branch_deinit(&branch);
            branch = *roots;
        } else if (!tree_descend(tree, &branch, *function)) {
            branch_deinit(&branch);
        }
    }
    return branch;
}

// Where the top lists every function, a command needs one of them to start from.
static void choose_start(const struct browse *browse, function_id **path)
{
    if (arrlenu(*path) || browse->kind == BROWSE_TREE)
        return;
    AUTO_ARRAY struct branch *branches = list_functions(browse);
    struct browse_sorting sorting = {&(struct browse){0},
                                     browse->kind == BROWSE_HEAVY ? ORDER_SELF : ORDER_TOTAL};
    const struct branch *heaviest = branches;
    array_each (branch, branches)
        heaviest = browse_compare_rows(branch, heaviest, &sorting) < 0 ? branch : heaviest;
    if (heaviest)
        arrput(*path, heaviest->function);
}

bool browse_open_hottest(const struct browse *browse, function_id **path)
{
    CLEANUP(tree_deinit) struct tree tree;
    begin(browse, &tree);
    choose_start(browse, path);
    CLEANUP(branch_deinit) struct branch branch = find_branch(browse, &tree, *path);
    path_id open;
    size_t start = arrlenu(*path);
    if (!path_set_add_all(browse->open, *path, start - (start > 0), &open))
        return false;
    for (;;) {
        AUTO_ARRAY struct branch *children = tree_children(&tree, &branch);
        const struct branch *heaviest = children;
        array_each (child, children)
            heaviest = tree_compare_branches(child, heaviest) < 0 ? child : heaviest;
        if (!heaviest || (heaviest->cost.total < branch.cost.self && arrlenu(*path) > start))
            return true;
        if (arrlenu(*path) && !path_set_add(browse->open, &open, branch.function))
            return false;
        tree_descend(&tree, &branch, heaviest->function);
        arrput(*path, heaviest->function);
    }
}

bool browse_open_all(const struct browse *browse, function_id **path)
{
    CLEANUP(tree_deinit) struct tree tree;
    begin(browse, &tree);
    choose_start(browse, path);
    CLEANUP(branch_deinit) struct branch branch = find_branch(browse, &tree, *path);
    bool is_cut;
    AUTO_ARRAY struct outline_row *rows =
        outline_make(&tree, &branch, (struct outline_limits){MOST_ROWS_OPENED}, &is_cut);
    AUTO_FREE path_id *parents = ALLOCATE(path_id, MOST_ROWS_OPENED + 1); // by depth
    if (!path_set_add_all(browse->open, *path, arrlenu(*path), parents))
        return false;
    for (size_t i = 0; i < arrlenu(rows); i++) {
        is_cut |= rows[i].has_more;
        if (i + 1 == arrlenu(rows) || rows[i + 1].depth <= rows[i].depth)
            continue;
        parents[rows[i].depth + 1] = parents[rows[i].depth];
        if (!path_set_add(browse->open, &parents[rows[i].depth + 1], rows[i].function))
            return false;
    }
    return !is_cut;
}

// The outermost matching calls merged by their paths, which `paths` then holds, as a heap of path
// ids with the heaviest first.
static struct priority_item *weigh_matches(const struct browse *browse, struct path_step **paths)
{
    const struct analysis *analysis = browse->analysis;
    const struct call_table *calls = analysis->calls;
    AUTO_FREE path_id *path_of = ALLOCATE(path_id, calls->count);
    AUTO_ARRAY call_id *pending = NULL;
    AUTO_ARRAY uint64_t *weights = NULL;
    struct map ids = {0};
    arrput(*paths, (struct path_step){0});
    arrput(weights, 0);
    for (call_id call = 1; call < calls->count; call++) {
        if (!browse->matches[analysis_function(analysis, call)] || !analysis_total(analysis, call))
            continue;
        for (call_id at = call; at && !path_of[at]; at = calls->parent[at])
            arrput(pending, at);
        while (arrlenu(pending)) {
            call_id at = arrpop(pending);
            struct path_step step = {path_of[calls->parent[at]], analysis_function(analysis, at)};
            if (!(path_of[at] = (path_id)map_get(&ids, map_pair(step.parent, step.function)))) {
                path_of[at] = (path_id)arrlenu(*paths);
                map_put(&ids, map_pair(step.parent, step.function), path_of[at]);
                arrput(*paths, step);
                arrput(weights, 0);
            }
        }
        weights[path_of[call]] += analysis_total(analysis, call);
        call = calls->end[call] - 1;
    }
    map_deinit(&ids);
    struct priority_item *heap = NULL;
    array_each (weight, weights)
        if (*weight)
            priority_push(&heap, UINT64_MAX - *weight, (uint64_t)(weight - weights));
    return heap;
}

bool browse_open_matches(const struct browse *browse, function_id **path)
{
    if (!browse->matches || browse->kind != BROWSE_TREE)
        return true;
    AUTO_ARRAY struct path_step *paths = NULL;
    AUTO_ARRAY struct priority_item *heap = weigh_matches(browse, &paths);
    for (size_t i = 0; i < MOST_MATCHES_OPENED && arrlenu(heap); i++) {
        AUTO_ARRAY function_id *found = NULL;
        for (path_id at = (path_id)priority_pop(heap).value; at; at = paths[at].parent)
            arrins(found, 0, paths[at].function);
        path_id open;
        if (!path_set_add_all(browse->open, found, arrlenu(found) - 1, &open))
            return false;
        if (i == 0) {
            function_id *old = *path;
            *path = found;
            found = old;
        }
    }
    return !arrlenu(heap);
}
