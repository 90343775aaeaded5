// Finds the values of a loop that depend on each other, with Tarjan's algorithm. That yields each
// cycle after all that it depends on, which is the order in which trends can be worked out. Only
// what a question leads to is searched.
#include "binary/dataflow_graph.h"

// 0 unless its parts are all made before the loop.
static uint64_t print_address(const struct dataflow *flow, uint32_t loop, uint32_t step)
{
    const struct access *access = &dataflow_operation(flow, step)->access;
    uint64_t print = (uint64_t)access->displacement;
    input_each (input, flow, &flow->steps[step]) {
        if (!input->is_address)
            continue;
        if (dataflow_is_made_in(flow, loop, input->value))
            return 0;
        print = (print ^ (uint64_t)input->value << 32) * 0x9e3779b97f4a7c15U + 1;
    }
    return print;
}

static struct loop_flow *loop_flow_of(struct dataflow *flow, uint32_t id)
{
    if (flow->loops[id])
        return flow->loops[id];
    struct loop_flow *loop = flow->loops[id] = ALLOCATE(struct loop_flow, 1);
    loop->loop = id;
    for (uint32_t step = 0; step < arrlenu(flow->routine->steps); step++) {
        if (!routine_loop_holds(flow->routine, id, step))
            continue;
        arrput(loop->steps, step);
        const struct step_flow *store = &flow->steps[step];
        bool is_store = dataflow_operation(flow, step)->access.writes && !store->slot;
        uint64_t print = is_store && store->result ? print_address(flow, id, step) : 0;
        if (print)
            map_put(&loop->stores, print, store->result);
    }
    return loop;
}

void loop_flow_free(struct loop_flow *loop)
{
    if (!loop)
        return;
    array_each (chain, loop->chains)
        arrfree(chain->steps);
    arrfree(loop->chains);
    arrfree(loop->values);
    arrfree(loop->steps);
    map_deinit(&loop->rows);
    map_deinit(&loop->stores);
    free(loop);
}

struct loop_value *loop_flow_find(const struct loop_flow *loop, value_id value)
{
    uint64_t row = map_get(&loop->rows, value);
    return row ? &loop->values[row - 1] : NULL;
}

struct search {
    struct dataflow *flow;
    struct loop_flow *loop;
    uint32_t *path; // rows, which are in the order of the visits
    uint32_t *pending;
};

static void enter(struct search *search, value_id value)
{
    struct loop_flow *loop = search->loop;
    uint32_t row = (uint32_t)arrlenu(loop->values);
    uint32_t maker = dataflow_maker(search->flow, value);
    struct loop_value entered = {value, .lowest = row};
    if (maker != NO_STEP && dataflow_loads(search->flow, maker))
        entered.stored =
            (value_id)map_get(&loop->stores, print_address(search->flow, loop->loop, maker));
    arrput(loop->values, entered);
    map_put(&loop->rows, value, row + 1);
    arrput(search->path, row);
    arrput(search->pending, row);
}

static void close_cycle(struct search *search, uint32_t head)
{
    size_t first = arrlenu(search->pending);
    do
        search->loop->values[search->pending[--first]].cycle = head + 1;
    while (search->pending[first] != head);
    struct cycle cycle = {search->flow, search->loop, search->pending + first,
                          arrlenu(search->pending) - first, head + 1};
    cycle_settle_trends(&cycle);
    cycle_add_chain(&cycle);
    arrsetlen(search->pending, first);
}

static void settle(struct dataflow *flow, struct loop_flow *loop, value_id root)
{
    if (!dataflow_is_made_in(flow, loop->loop, root) || loop_flow_find(loop, root))
        return;
    struct search search = {flow, loop};
    enter(&search, root);
    while (arrlenu(search.path)) {
        uint32_t id = arrlast(search.path);
        struct loop_value *row = &loop->values[id];
        const struct value *value = &flow->values[row->value];
        if (row->next_input <= value->input_count) {
            uint32_t edge = row->next_input++;
            value_id next = edge < value->input_count
                                ? flow->inputs[value->first_input + edge].value
                                : row->stored;
            const struct loop_value *other = loop_flow_find(loop, next);
            if (other && !other->cycle)
                row->lowest = MINIMUM(row->lowest, (uint32_t)(other - loop->values));
            else if (!other && dataflow_is_made_in(flow, loop->loop, next))
                enter(&search, next);
            continue;
        }
        arrsetlen(search.path, arrlenu(search.path) - 1);
        if (row->lowest == id) {
            close_cycle(&search, id);
        } else {
            struct loop_value *parent = &loop->values[arrlast(search.path)];
            parent->lowest = MINIMUM(parent->lowest, row->lowest);
        }
    }
    arrfree(search.path);
    arrfree(search.pending);
}

struct trend dataflow_trend(struct dataflow *flow, uint32_t loop, value_id value)
{
    struct loop_flow *seen = loop_flow_of(flow, loop);
    settle(flow, seen, value);
    const struct loop_value *row = loop_flow_find(seen, value);
    return row ? row->trend : (struct trend){value ? TREND_INVARIANT : TREND_COMPUTED};
}

struct trend dataflow_address_trend(struct dataflow *flow, uint32_t loop, uint32_t step)
{
    struct loop_flow *seen = loop_flow_of(flow, loop);
    input_each (input, flow, &flow->steps[step])
        if (input->is_address)
            settle(flow, seen, input->value);
    return loop_flow_address_trend(flow, seen, step);
}

static int compare_chains(const void *left, const void *right)
{
    const struct chain *a = left;
    const struct chain *b = right;
    return a->latency != b->latency ? COMPARE(b->latency, a->latency)
                                    : COMPARE(a->steps[0], b->steps[0]);
}

const struct chain *dataflow_chains(struct dataflow *flow, uint32_t loop)
{
    struct loop_flow *seen = loop_flow_of(flow, loop);
    if (!seen->has_all_chains) {
        array_each (step, seen->steps)
            input_each (input, flow, &flow->steps[*step])
                settle(flow, seen, input->value);
        array_each (step, seen->steps)
            settle(flow, seen, flow->steps[*step].result);
        array_sort(seen->chains, compare_chains);
        seen->has_all_chains = true;
    }
    return seen->chains;
}
