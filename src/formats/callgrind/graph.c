#include "formats/callgrind/graph.h"

#define DEFINE_INTERN(thing, table)                                                     \
    uint32_t graph_intern_##thing(struct call_graph *graph, struct graph_##thing value) \
    {                                                                                   \
        uint32_t id = intern_bytes(&graph->thing##_keys, &value, sizeof value);         \
        if (!graph->table)                                                              \
            arrput(graph->table, (struct graph_##thing){0});                            \
        if (id == arrlenu(graph->table))                                                \
            arrput(graph->table, value);                                                \
        return id;                                                                      \
    }

DEFINE_INTERN(thread, threads)
DEFINE_INTERN(function, functions)
DEFINE_INTERN(place, places)

uint32_t graph_intern_row(struct call_graph *graph, uint32_t place, uint32_t target)
{
    if (!graph->rows)
        arrput(graph->rows, (struct graph_row){0});
    uint64_t *id = map_slot(&graph->row_keys, map_pair(target, place));
    if (!*id) {
        *id = arrlenu(graph->rows);
        arrput(graph->rows, ((struct graph_row){place, target}));
    }
    return (uint32_t)*id;
}

bool graph_add_cost(struct call_graph *graph, struct graph_event *event, uint32_t row,
                    uint64_t cost)
{
    if (!cost)
        return true;
    if (!graph->rows[row].target) {
        if (cost > GRAPH_MOST_COST - event->total)
            return false;
        event->total += cost;
    }
    while (arrlenu(event->by_row) <= row)
        arrput(event->by_row, 0);
    // The calls of a recursion count a cost once for each level, so theirs has no bound.
    event->by_row[row] += MINIMUM(cost, GRAPH_MOST_COST - event->by_row[row]);
    return true;
}

struct graph_event *graph_find_event(const struct call_graph *graph, const char *name)
{
    string_id id = intern_find(&graph->strings, name);
    array_each (event, graph->events)
        if (event->name == id)
            return event;
    return NULL;
}

void graph_resolve_callees(struct call_graph *graph)
{
    AUTO_FREE bool *has_rows = ALLOCATE(bool, arrlenu(graph->functions) + 1);
    CLEANUP(map_deinit) struct map by_name = {0};
    for (size_t i = 1; i < arrlenu(graph->rows); i++) {
        uint32_t id = graph->places[graph->rows[i].place].function;
        if (has_rows[id])
            continue;
        has_rows[id] = true;
        uint64_t *only =
            map_slot(&by_name, map_pair(graph->functions[id].thread, graph->functions[id].name));
        *only = *only ? UINT64_MAX : id;
    }
    for (size_t i = 1; i < arrlenu(graph->places); i++) {
        struct graph_place *place = &graph->places[i];
        struct graph_function named = graph->functions[place->function];
        uint64_t only = map_get(&by_name, map_pair(named.thread, named.name));
        if (!has_rows[place->function] && only && only != UINT64_MAX) {
            place->function = (uint32_t)only;
            place->file = graph->functions[only].file;
        }
    }
}

void graph_deinit(struct call_graph *graph)
{
    intern_deinit(&graph->strings);
    array_each (event, graph->events)
        arrfree(event->by_row);
    arrfree(graph->events);
    arrfree(graph->formulas);
    arrfree(graph->threads);
    arrfree(graph->functions);
    arrfree(graph->places);
    arrfree(graph->rows);
    intern_deinit(&graph->thread_keys);
    intern_deinit(&graph->function_keys);
    intern_deinit(&graph->place_keys);
    map_deinit(&graph->row_keys);
    arrfree(graph->ended_pids);
    arrfree(graph->comments);
    *graph = (struct call_graph){0};
}
