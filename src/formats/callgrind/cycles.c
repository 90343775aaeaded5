#include "formats/callgrind/cycles.h"

// Rows whose key is 0 are left out.
static struct row_lists list_rows(const uint32_t *keys, size_t row_count, size_t key_count)
{
    struct row_lists lists = {ALLOCATE(uint32_t, key_count + 1), ALLOCATE(uint32_t, row_count)};
    for (size_t row = 0; row < row_count; row++)
        lists.first[keys[row]] += keys[row] != 0;
    for (size_t key = 1; key <= key_count; key++)
        lists.first[key] += lists.first[key - 1];
    for (size_t row = row_count; row-- > 0;)
        if (keys[row])
            lists.rows[--lists.first[keys[row]]] = (uint32_t)row;
    return lists;
}

static void row_lists_deinit(struct row_lists *lists)
{
    free(lists->first);
    free(lists->rows);
}

// Gabow's path-based search for strong components, with no recursion, as a graph may be deep.
struct search {
    const struct call_graph *graph;
    struct row_lists calls; // by function
    struct graph_groups *groups;
    uint32_t *rank;   // by function: its place in `open`, plus 1; 0 until it is visited
    uint32_t *open;   // an array of the visited functions that have no group yet
    uint32_t *bounds; // an array of the ranks at which a group may begin
    struct visit {
        uint32_t function;
        uint32_t next_call;
    } * path; // an array
};

static void enter(struct search *search, uint32_t function)
{
    arrput(search->open, function);
    search->rank[function] = (uint32_t)arrlenu(search->open);
    arrput(search->bounds, search->rank[function]);
    arrput(search->path, ((struct visit){function, search->calls.first[function]}));
}

static void leave(struct search *search)
{
    uint32_t rank = search->rank[arrpop(search->path).function];
    if (arrlast(search->bounds) != rank)
        return;
    (void)arrpop(search->bounds);
    while (arrlenu(search->open) >= rank)
        search->groups->of_function[arrpop(search->open)] = search->groups->count;
    search->groups->count++;
}

static void search_from(struct search *search, uint32_t root)
{
    const struct call_graph *graph = search->graph;
    enter(search, root);
    while (arrlenu(search->path)) {
        struct visit *visit = &arrlast(search->path);
        if (visit->next_call == search->calls.first[visit->function + 1]) {
            leave(search);
            continue;
        }
        uint32_t row = search->calls.rows[visit->next_call++];
        uint32_t callee = graph->places[graph->rows[row].target].function;
        if (!search->rank[callee])
            enter(search, callee);
        else if (!search->groups->of_function[callee])
            while (arrlast(search->bounds) > search->rank[callee])
                (void)arrpop(search->bounds);
    }
}

static void find_groups(const struct call_graph *graph, struct graph_groups *groups)
{
    size_t row_count = arrlenu(graph->rows);
    size_t function_count = arrlenu(graph->functions);
    AUTO_FREE uint32_t *callers = ALLOCATE(uint32_t, row_count);
    for (size_t row = 1; row < row_count; row++)
        callers[row] = graph->rows[row].target ? graph->places[graph->rows[row].place].function : 0;
    struct search search = {graph, list_rows(callers, row_count, function_count), groups,
                            ALLOCATE(uint32_t, function_count)};
    for (uint32_t function = 1; function < function_count; function++)
        if (!search.rank[function])
            search_from(&search, function);
    row_lists_deinit(&search.calls);
    free(search.rank);
    arrfree(search.open);
    arrfree(search.bounds);
    arrfree(search.path);
}

struct graph_groups graph_groups_make(const struct call_graph *graph)
{
    struct graph_groups groups = {1, ALLOCATE(uint32_t, arrlenu(graph->functions))};
    find_groups(graph, &groups);
    size_t count = arrlenu(graph->rows);
    AUTO_FREE uint32_t *from = ALLOCATE(uint32_t, count);
    AUTO_FREE uint32_t *to = ALLOCATE(uint32_t, count);
    for (size_t row = 1; row < count; row++) {
        from[row] = groups.of_function[graph->places[graph->rows[row].place].function];
        to[row] = groups.of_function[graph->places[graph->rows[row].target].function];
        if (from[row] == to[row])
            from[row] = to[row] = 0;
    }
    groups.own = list_rows(from, count, groups.count);
    groups.incoming = list_rows(to, count, groups.count);
    return groups;
}

void graph_groups_deinit(struct graph_groups *groups)
{
    free(groups->of_function);
    row_lists_deinit(&groups->own);
    row_lists_deinit(&groups->incoming);
}
