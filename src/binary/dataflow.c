// Gives each read its value. A read looks back for the last writer, and where it reaches the start
// of a block it makes a merge, which looks on in the blocks before. So only live values get merges.
// Those that turn out to merge one value alone are then that value.
#include "binary/dataflow_graph.h"

enum { MOST_VALUES = 400000, MOST_PASSES = 16 };

struct builder {
    struct dataflow *flow;
    struct map results; // by step and place
    struct map merges;  // by block and place
    struct open_merge {
        value_id value;
        uint32_t block;
    } * open;
    value_id arguments[FIRST_SLOT + 1]; // all slots share the last
};

static value_id add_value(struct dataflow *flow, enum value_kind kind, place_id place,
                          uint32_t step)
{
    value_id id = (value_id)arrlenu(flow->values);
    arrput(flow->values, ((struct value){kind, place, step, id}));
    return id;
}

static place_id destination_of(const struct dataflow *flow, uint32_t step)
{
    register_id destination = dataflow_operation(flow, step)->destination;
    if (destination == OPERAND_MEMORY && flow->steps[step].slot)
        return flow->steps[step].slot;
    return destination ? destination : REGISTER_FLAGS;
}

static value_id result_of(struct builder *builder, uint32_t step, place_id place)
{
    if (place == destination_of(builder->flow, step))
        return builder->flow->steps[step].result;
    uint64_t *id = map_slot(&builder->results, map_pair(step, place));
    if (!*id)
        *id = add_value(builder->flow, VALUE_RESULT, place, step);
    return (value_id)*id;
}

static value_id argument_in(struct builder *builder, place_id place)
{
    value_id *id = &builder->arguments[MINIMUM(place, (place_id)FIRST_SLOT)];
    if (!*id)
        *id = add_value(builder->flow, VALUE_ARGUMENT, place, NO_STEP);
    return *id;
}

static bool writes(const struct dataflow *flow, uint32_t step, place_id place)
{
    const struct operation *operation = dataflow_operation(flow, step);
    // Code that reads any other register after a call knows that the callee leaves it alone.
    register_set written =
        operation->instruction.flow == FLOW_CALL ? registers_of_results : operation->writes;
    return place < FIRST_SLOT ? written & REGISTER_BIT(place)
                              : operation->access.writes && flow->steps[step].slot == place;
}

static value_id value_before(struct builder *builder, uint32_t id, uint32_t end, place_id place)
{
    struct dataflow *flow = builder->flow;
    const struct block *block = &flow->blocks[id];
    if (place == register_stack_pointer)
        return argument_in(builder, place);
    if (block->writes & REGISTER_BIT(place < FIRST_SLOT ? place : OPERAND_MEMORY))
        for (uint32_t step = end; step-- > block->first;)
            if (writes(flow, step, place))
                return result_of(builder, step, place);
    uint64_t *merge = map_slot(&builder->merges, map_pair(id, place));
    if (!*merge) {
        *merge = add_value(flow, VALUE_MERGE, place, block->first);
        arrput(builder->open, ((struct open_merge){(value_id)*merge, id}));
    }
    return (value_id)*merge;
}

static void add_input(struct builder *builder, uint32_t step, register_id operand, bool is_address)
{
    struct step_flow *reader = &builder->flow->steps[step];
    place_id place = operand == OPERAND_MEMORY ? reader->slot : operand;
    if (!place)
        return;
    value_id value = value_before(builder, reader->block, step, place);
    arrput(builder->flow->inputs, ((struct input){value, operand, is_address}));
    reader->input_count++;
}

static bool is_copy(const struct dataflow *flow, uint32_t step)
{
    const struct operation *operation = dataflow_operation(flow, step);
    bool is_narrow = !operation->vector_size && operation->source_element.size < sizeof(uint32_t);
    return operation->kind == OPERATION_MOVE && operation->source_count == 1 && !is_narrow &&
           !operation->latency && !dataflow_loads(flow, step) &&
           operation->destination != REGISTER_OTHER && operation->sources[0] != REGISTER_OTHER;
}

static void read_operands(struct builder *builder, uint32_t step)
{
    struct dataflow *flow = builder->flow;
    const struct operation *operation = dataflow_operation(flow, step);
    struct step_flow *reader = &flow->steps[step];
    reader->first_input = (uint32_t)arrlenu(flow->inputs);
    if (operation->access.reads)
        add_input(builder, step, OPERAND_MEMORY, false);
    for (register_set left = operation->reads; left; left &= left - 1)
        add_input(builder, step, (register_id)__builtin_ctzll(left), false);
    if (is_copy(flow, step) && reader->input_count == 1)
        flow->values[reader->result].same = arrlast(flow->inputs).value;
    add_input(builder, step, operation->access.base, true);
    add_input(builder, step, operation->access.index, true);
}

static void read_paths(struct builder *builder, struct open_merge merge)
{
    struct dataflow *flow = builder->flow;
    const struct block *block = &flow->blocks[merge.block];
    place_id place = flow->values[merge.value].place;
    uint32_t first = (uint32_t)arrlenu(flow->inputs);
    if (merge.block == 0)
        arrput(flow->inputs, ((struct input){argument_in(builder, place), .step = NO_STEP}));
    for (size_t i = 0; i < arrlenu(block->sources); i++) {
        uint32_t source = block->sources[i];
        value_id value = value_before(builder, source, flow->blocks[source].end, place);
        arrput(flow->inputs, ((struct input){value, .step = block->last_steps[i]}));
    }
    flow->values[merge.value].first_input = first;
    flow->values[merge.value].input_count = (uint32_t)arrlenu(flow->inputs) - first;
}

static value_id original(struct dataflow *flow, value_id id)
{
    struct value *values = flow->values;
    while (values[id].same != id)
        id = values[id].same = values[values[id].same].same;
    return id;
}

// Returns whether it was a merge of one value, or of none.
static bool simplify(struct dataflow *flow, value_id id)
{
    struct value *merge = &flow->values[id];
    if (merge->kind != VALUE_MERGE || merge->same != id)
        return false;
    value_id only = 0;
    input_each (input, flow, merge) {
        value_id value = original(flow, input->value);
        if (value && value != id && only && value != only)
            return false;
        only = value && value != id ? value : only;
    }
    merge->same = only;
    return true;
}

// Merges are made against the flow, so the passes go backwards.
static void drop_copies(struct dataflow *flow)
{
    bool has_changed = true;
    for (int pass = 0; has_changed && pass < MOST_PASSES; pass++) {
        has_changed = false;
        for (value_id id = (value_id)arrlenu(flow->values); id-- > 1;)
            has_changed |= simplify(flow, id);
    }
    array_each (input, flow->inputs)
        input->value = original(flow, input->value);
    for (size_t i = 0; i < arrlenu(flow->routine->steps); i++)
        flow->steps[i].result = original(flow, flow->steps[i].result);
    array_each (value, flow->values)
        if (value->kind == VALUE_RESULT &&
            dataflow_operation(flow, value->step)->instruction.flow != FLOW_CALL) {
            value->first_input = flow->steps[value->step].first_input;
            value->input_count = flow->steps[value->step].input_count;
        }
}

struct dataflow *dataflow_new(const struct routine *routine)
{
    uint32_t count = (uint32_t)arrlenu(routine->steps);
    struct dataflow *flow = ALLOCATE(struct dataflow, 1);
    *flow = (struct dataflow){routine, .steps = ALLOCATE(struct step_flow, count),
                              .loops = ALLOCATE(struct loop_flow *, arrlenu(routine->loops) + 1)};
    dataflow_find_blocks(flow);
    struct builder builder = {flow};
    arrsetcap(flow->inputs, 2 * (size_t)count + 1);
    add_value(flow, VALUE_UNREACHED, 0, NO_STEP);
    for (uint32_t step = 0; step < count; step++)
        flow->steps[step].result = add_value(flow, VALUE_RESULT, destination_of(flow, step), step);
    for (uint32_t step = 0; step < count; step++)
        read_operands(&builder, step);
    while (arrlenu(builder.open) && arrlenu(flow->values) + arrlenu(flow->inputs) / 4 < MOST_VALUES)
        read_paths(&builder, arrpop(builder.open));
    bool is_too_large = arrlenu(builder.open);
    arrfree(builder.open);
    map_deinit(&builder.results);
    map_deinit(&builder.merges);
    if (is_too_large) {
        dataflow_free(flow);
        return NULL;
    }
    drop_copies(flow);
    return flow;
}

void dataflow_free(struct dataflow *flow)
{
    if (!flow)
        return;
    for (size_t i = 0; i <= arrlenu(flow->routine->loops); i++)
        loop_flow_free(flow->loops[i]);
    array_each (block, flow->blocks) {
        arrfree(block->sources);
        arrfree(block->last_steps);
    }
    arrfree(flow->blocks);
    arrfree(flow->values);
    arrfree(flow->inputs);
    free(flow->steps);
    free(flow->loops);
    free(flow);
}
