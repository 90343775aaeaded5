// The longest way round a cycle of values.
#include "binary/dataflow_graph.h"

enum { LOAD_LATENCY = 5, MOST_DEPTH = 512 };

// The longest path that ends in a value, and starts where the round before hands over.
struct path {
    bool is_met;
    bool exists;
    uint32_t latency;
    value_id before; // 0 at the start
    bool is_by_address;
    bool is_by_memory;
};

struct walk {
    const struct cycle *cycle;
    struct map places; // by value, 1 + its index in the cycle
    struct path *paths;
};

static struct path *path_of(const struct walk *walk, value_id value)
{
    uint64_t place = map_get(&walk->places, value);
    return place ? &walk->paths[place - 1] : NULL;
}

static const struct path *measure(struct walk *walk, value_id id, unsigned depth)
{
    const struct dataflow *flow = walk->cycle->flow;
    struct path *path = path_of(walk, id);
    if (!path || path->is_met || depth > MOST_DEPTH)
        return path && path->exists ? path : NULL;
    path->is_met = true;
    const struct loop_value *row = loop_flow_find(walk->cycle->loop, id);
    const struct value *value = &flow->values[id];
    struct path best = {true, dataflow_is_carried(flow, walk->cycle->loop->loop, row)};
    if (best.exists && (row->stored || value->place >= FIRST_SLOT)) {
        best.is_by_memory = true;
        best.latency = row->stored ? LOAD_LATENCY : 0;
    }
    if (best.exists && value->kind == VALUE_MERGE) {
        *path = best;
        return path;
    }
    input_each (input, flow, value) {
        const struct path *before = measure(walk, input->value, depth + 1);
        bool is_load = input->is_address && dataflow_loads(flow, value->step);
        if (!before || (input->is_address && !is_load &&
                        dataflow_operation(flow, value->step)->kind != OPERATION_ADDRESS))
            continue;
        uint32_t latency = before->latency + (is_load ? LOAD_LATENCY : 0);
        if (!best.exists || latency > best.latency)
            best = (struct path){true,         true,    latency,
                                 input->value, is_load, input->operand == OPERAND_MEMORY};
    }
    if (value->kind == VALUE_RESULT)
        best.latency += dataflow_operation(flow, value->step)->latency;
    *path = best;
    return path->exists ? path : NULL;
}

static void consider(struct walk *walk, value_id end, value_id *longest)
{
    const struct path *path = measure(walk, end, 0);
    if (path && (!*longest || path->latency > path_of(walk, *longest)->latency))
        *longest = end;
}

static struct chain trace(const struct walk *walk, value_id end)
{
    const struct cycle *cycle = walk->cycle;
    struct chain chain = {.latency = path_of(walk, end)->latency};
    bool is_stored = false;
    for (value_id at = end; at; at = path_of(walk, at)->before) {
        if (dataflow_maker(cycle->flow, at) != NO_STEP)
            arrput(chain.steps, dataflow_maker(cycle->flow, at));
        chain.has_load |= path_of(walk, at)->is_by_address;
        chain.is_in_memory |= path_of(walk, at)->is_by_memory;
        is_stored = loop_flow_find(cycle->loop, at)->stored;
    }
    for (size_t i = 0, count = arrlenu(chain.steps); i < count / 2; i++) {
        uint32_t step = chain.steps[i];
        chain.steps[i] = chain.steps[count - 1 - i];
        chain.steps[count - 1 - i] = step;
    }
    chain.latency += chain.is_in_memory && !is_stored ? LOAD_LATENCY : 0;
    chain.is_induction = loop_flow_find(cycle->loop, end)->trend.kind == TREND_LINEAR;
    return chain;
}

void cycle_add_chain(const struct cycle *cycle)
{
    const struct dataflow *flow = cycle->flow;
    struct loop_value *rows = cycle->loop->values;
    if (cycle->count == 1 && rows[cycle->rows[0]].stored != rows[cycle->rows[0]].value)
        return;
    struct walk walk = {cycle, .paths = ALLOCATE(struct path, cycle->count)};
    for (size_t i = 0; i < cycle->count; i++)
        map_put(&walk.places, rows[cycle->rows[i]].value, i + 1);
    value_id longest = 0;
    for (size_t i = 0; i < cycle->count; i++) {
        const struct loop_value *row = &rows[cycle->rows[i]];
        if (!dataflow_is_carried(flow, cycle->loop->loop, row))
            continue;
        if (row->stored)
            consider(&walk, row->stored, &longest);
        else
            input_each (input, flow, &flow->values[row->value])
                consider(&walk, input->value, &longest);
    }
    struct chain chain = longest ? trace(&walk, longest) : (struct chain){0};
    if (chain.steps)
        arrput(cycle->loop->chains, chain);
    map_deinit(&walk.places);
    free(walk.paths);
}
