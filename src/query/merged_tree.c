#include "query/merged_tree.h"

#include "model/members.h"

static bool has_roots(const struct merged_tree *tree)
{
    return tree->style.shows_processes || tree->style.shows_threads;
}

static uint32_t make_label(struct merged_tree *tree, const char *name, bool is_kernel)
{
    if (!tree->style.spell)
        return intern_string(&tree->labels, name);
    AUTO_BUFFER struct buffer label = {0};
    tree->style.spell(name, is_kernel, &label);
    return intern_string(&tree->labels, buffer_text(&label));
}

static uint32_t find_child(struct merged_tree *tree, struct merged_node child)
{
    // The children of one node are all of one kind, so the two sorts of key never meet.
    uint32_t key =
        tree->style.spell || child.kind != MERGED_FUNCTION ? child.label : child.function;
    uint64_t *slot = map_slot(&tree->children, map_pair(child.parent, key));
    if (!*slot) {
        *slot = arrlenu(tree->nodes);
        arrput(tree->nodes, child);
    }
    return (uint32_t)*slot;
}

static uint32_t find_call(struct merged_tree *tree, uint32_t parent, call_id call)
{
    const struct profile_index *index = tree->analysis->index;
    function_id function = analysis_function(tree->analysis, call);
    uint32_t *label = &tree->function_labels[function];
    if (!*label)
        *label = make_label(tree, index->function_names[function],
                            index_module_of(index, function)->kind == MODULE_KERNEL);
    return find_child(tree, (struct merged_node){parent, *label, MERGED_FUNCTION, function});
}

static uint32_t find_task(struct merged_tree *tree, uint32_t parent, enum merged_kind kind,
                          const char *name, uint32_t id, const char *place)
{
    AUTO_FREE char *text = memory_format("%s-%u%s", name ? name : "", id, place);
    return find_child(tree, (struct merged_node){parent, make_label(tree, text, false), kind});
}

static uint32_t find_root(struct merged_tree *tree, thread_id id)
{
    uint32_t *root = &tree->thread_roots[id];
    if (*root)
        return *root;
    const struct profile *profile = tree->analysis->index->profile;
    const struct thread *thread = &profile->threads[id];
    const struct process *process = &profile->processes[thread->process];
    struct quantity place = members_place(profile, process);
    if (tree->style.shows_processes)
        *root = find_task(tree, *root, MERGED_PROCESS, process->name, process->pid, place.text);
    if (tree->style.shows_threads)
        *root = find_task(tree, *root, MERGED_THREAD, thread->name, thread->tid,
                          tree->style.shows_processes ? "" : place.text);
    return *root;
}

// Climbs only as far as a call that this root has met before.
static uint32_t find_under(struct merged_tree *tree, uint32_t root, call_id call)
{
    uint32_t node = 0;
    while (call && !(node = (uint32_t)map_get(&tree->root_calls, map_pair(root, call)))) {
        arrput(tree->climb, call);
        call = tree->analysis->calls->parent[call];
    }
    node = node ? node : root;
    while (arrlenu(tree->climb)) {
        call = arrpop(tree->climb);
        node = find_call(tree, node, call);
        map_put(&tree->root_calls, map_pair(root, call), node);
    }
    return node;
}

uint32_t merged_tree_node_of_row(struct merged_tree *tree, size_t row)
{
    const struct series *series = tree->analysis->filter.series;
    call_id call = tree->analysis->calls->leaf[series->stack[row]];
    return has_roots(tree) ? find_under(tree, find_root(tree, series->thread[row]), call)
                           : tree->call_nodes[call];
}

static void add_calls(struct merged_tree *tree)
{
    const struct analysis *analysis = tree->analysis;
    tree->call_nodes = ALLOCATE(uint32_t, analysis->calls->count);
    tree->nodes[0].cost.self = analysis_self(analysis, 0);
    for (call_id call = 1; call < analysis->calls->count; call++) {
        if (!analysis_total(analysis, call))
            continue;
        uint32_t node = find_call(tree, tree->call_nodes[analysis->calls->parent[call]], call);
        tree->call_nodes[call] = node;
        tree->nodes[node].cost.self += analysis_self(analysis, call);
    }
}

static void add_rows(struct merged_tree *tree)
{
    const struct analysis *analysis = tree->analysis;
    tree->thread_roots = ALLOCATE(uint32_t, arrlenu(analysis->index->profile->threads));
    for (size_t row = analysis->filter.first; row < analysis->filter.end; row++) {
        uint64_t weight = analysis_weight(analysis, row);
        if (weight) {
            uint32_t node = merged_tree_node_of_row(tree, row);
            tree->nodes[node].cost.self += weight;
        }
    }
}

void merged_tree_init(struct merged_tree *tree, const struct analysis *analysis,
                      struct merged_style style)
{
    *tree = (struct merged_tree){
        analysis, style, .function_labels = ALLOCATE(uint32_t, analysis->index->by_function.count)};
    arrput(tree->nodes, (struct merged_node){0});
    if (has_roots(tree))
        add_rows(tree);
    else
        add_calls(tree);
    for (size_t id = arrlenu(tree->nodes); id-- > 0;) {
        struct merged_node *node = &tree->nodes[id];
        node->cost.total += node->cost.self;
        if (id)
            tree->nodes[node->parent].cost.total += node->cost.total;
    }
    map_deinit(&tree->children);
}

void merged_tree_deinit(struct merged_tree *tree)
{
    arrfree(tree->nodes);
    intern_deinit(&tree->labels);
    free(tree->function_labels);
    free(tree->thread_roots);
    free(tree->call_nodes);
    map_deinit(&tree->root_calls);
    arrfree(tree->climb);
}
