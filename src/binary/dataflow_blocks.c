// The blocks of a routine, and the slots of its stack frame.
#include "binary/dataflow_graph.h"

enum {
    MOST_BLOCK_STEPS = 48, // which bounds the search for a register's last writer
    PROLOGUE_STEPS = 8,
};

static void cut_blocks(struct dataflow *flow)
{
    const struct flow_step *steps = flow->routine->flow;
    uint32_t count = (uint32_t)arrlenu(steps);
    AUTO_FREE bool *is_target = ALLOCATE(bool, count + 1);
    array_each (step, steps)
        is_target[step->target] = true;
    for (uint32_t i = 0; i < count; i++) {
        if (!i || is_target[i + 1] || steps[i - 1].flow > FLOW_CALL ||
            i - arrlast(flow->blocks).first == MOST_BLOCK_STEPS)
            arrput(flow->blocks, ((struct block){i}));
        arrlast(flow->blocks).end = i + 1;
        flow->steps[i].block = (uint32_t)arrlenu(flow->blocks) - 1;
        flow->steps[i].previous = i - 1;
    }
    arrput(flow->blocks, ((struct block){0}));
}

static void join(struct dataflow *flow, uint32_t from, uint32_t to)
{
    arrput(flow->blocks[to].sources, from);
    const struct block *source = &flow->blocks[from];
    arrput(flow->blocks[to].last_steps, source->end ? source->end - 1 : source->first);
}

static void link_blocks(struct dataflow *flow)
{
    const struct flow_step *steps = flow->routine->flow;
    uint32_t hub = (uint32_t)arrlenu(flow->blocks) - 1;
    for (uint32_t id = 0; id < hub; id++) {
        const struct flow_step *last = &steps[flow->blocks[id].end - 1];
        if (flow_falls_through(last) && id + 1 < hub)
            join(flow, id, id + 1);
        if (last->target || last->is_indirect)
            join(flow, id, last->target ? flow->steps[last->target - 1].block : hub);
    }
    struct block *jumps = &flow->blocks[hub];
    if (!jumps->sources)
        return;
    // One of the jumps stands for it, and one inside a loop if there is any.
    for (size_t i = 0; i < arrlenu(jumps->last_steps); i++)
        if (flow->routine->steps[jumps->last_steps[i]].loop >
                flow->routine->steps[jumps->first].loop ||
            !i)
            jumps->first = jumps->last_steps[i];
    for (uint32_t id = 1; id < hub; id++)
        if (!flow->blocks[id].sources && !steps[flow->blocks[id].end - 1].is_padding)
            join(flow, hub, id);
}

static bool has_frame_pointer(const struct routine *routine)
{
    for (size_t i = 0; i < MINIMUM(arrlenu(routine->steps), (size_t)PROLOGUE_STEPS); i++) {
        const struct operation *operation = &routine->steps[i].operation;
        if (operation->kind == OPERATION_MOVE && operation->destination == register_frame_pointer &&
            operation->sources[0] == register_stack_pointer)
            return true;
    }
    return false;
}

static int64_t stack_change(const struct operation *operation)
{
    bool is_adjusted = operation->destination == register_stack_pointer &&
                       operation->sources[1] == OPERAND_IMMEDIATE;
    if (operation->kind == OPERATION_STACK || (is_adjusted && operation->kind == OPERATION_ADD))
        return operation->immediate;
    return is_adjusted && operation->kind == OPERATION_SUBTRACT ? -operation->immediate : 0;
}

// By step, a key for the place in the frame that its access names, or 0. For free().
static uint64_t *find_frame_keys(const struct routine *routine)
{
    size_t count = arrlenu(routine->steps);
    uint64_t *keys = ALLOCATE(uint64_t, count);
    AUTO_FREE int64_t *depth_on_arrival = ALLOCATE(int64_t, count + 1);
    AUTO_FREE bool *is_arrived_at = ALLOCATE(bool, count + 1);
    register_id frame =
        has_frame_pointer(routine) ? register_frame_pointer : register_stack_pointer;
    int64_t depth = 0;
    int64_t depth_at_branch = 0;
    for (size_t i = 0; i < count; i++) {
        const struct operation *operation = &routine->steps[i].operation;
        const struct access *access = &operation->access;
        if (is_arrived_at[i + 1])
            depth = depth_on_arrival[i + 1];
        else if (i && !flow_falls_through(&routine->flow[i - 1]))
            depth = depth_at_branch;
        bool is_from_top = access->base == register_stack_pointer;
        if ((is_from_top || access->base == frame) && !access->index)
            keys[i] = map_pair(access->base,
                               (uint32_t)(access->displacement + (is_from_top ? depth : 0)));
        else if (operation->kind == OPERATION_MOVE && operation->destination != frame &&
                 operation->sources[0] == register_stack_pointer)
            keys[i] = map_pair(register_stack_pointer, (uint32_t)depth);
        depth += stack_change(operation);
        if (routine->flow[i].target) {
            is_arrived_at[routine->flow[i].target] = true;
            depth_at_branch = depth_on_arrival[routine->flow[i].target] = depth;
        }
    }
    return keys;
}

// A slot is followed if the routine writes it, and never takes its address.
static void find_slots(struct dataflow *flow)
{
    size_t count = arrlenu(flow->routine->steps);
    AUTO_FREE uint64_t *keys = find_frame_keys(flow->routine);
    CLEANUP(map_deinit) struct map slots = {0};
    for (uint32_t i = 0; i < count; i++)
        if (keys[i] && dataflow_operation(flow, i)->access.writes && !map_get(&slots, keys[i]))
            map_put(&slots, keys[i], FIRST_SLOT + slots.count);
    for (uint32_t i = 0; i < count; i++)
        if (keys[i] && !operation_touches_memory(dataflow_operation(flow, i)))
            map_take(&slots, keys[i]);
    for (uint32_t i = 0; i < count; i++) {
        const struct operation *operation = dataflow_operation(flow, i);
        struct step_flow *step = &flow->steps[i];
        step->is_in_frame = keys[i] && operation_touches_memory(operation);
        step->slot = step->is_in_frame ? (place_id)map_get(&slots, keys[i]) : 0;
        flow->blocks[step->block].writes |= operation->writes;
        if (step->slot && operation->access.writes)
            flow->blocks[step->block].writes |= REGISTER_BIT(OPERAND_MEMORY);
    }
}

void dataflow_find_blocks(struct dataflow *flow)
{
    cut_blocks(flow);
    link_blocks(flow);
    find_slots(flow);
}
