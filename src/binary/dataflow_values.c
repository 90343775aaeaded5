// What can be asked of a value without knowing how a loop changes it.
#include "binary/dataflow_graph.h"

value_id dataflow_operand(const struct dataflow *flow, uint32_t step, register_id operand)
{
    input_each (input, flow, &flow->steps[step])
        if (input->operand == operand)
            return input->value;
    bool is_plain_load = operand == OPERAND_MEMORY && dataflow_loads(flow, step) &&
                         dataflow_operation(flow, step)->kind == OPERATION_MOVE;
    return is_plain_load ? flow->steps[step].result : 0;
}

value_id dataflow_result(const struct dataflow *flow, uint32_t step)
{
    return flow->steps[step].result;
}

uint32_t dataflow_maker(const struct dataflow *flow, value_id value)
{
    return flow->values[value].kind == VALUE_RESULT ? flow->values[value].step : NO_STEP;
}

static void visit(struct dataflow *flow, value_id value, value_id **pending)
{
    if (flow->values[value].visit != flow->visits)
        arrput(*pending, value);
    flow->values[value].visit = flow->visits;
}

void dataflow_makers(struct dataflow *flow, value_id value, uint32_t **steps)
{
    AUTO_ARRAY value_id *pending = NULL;
    flow->visits++;
    visit(flow, value, &pending);
    while (arrlenu(pending)) {
        const struct value *made = &flow->values[arrpop(pending)];
        if (made->kind == VALUE_RESULT)
            arrput(*steps, made->step);
        else
            input_each (input, flow, made)
                visit(flow, input->value, &pending);
    }
}

register_id dataflow_argument(const struct dataflow *flow, value_id value)
{
    const struct value *made = &flow->values[value];
    return made->kind == VALUE_ARGUMENT && made->place < REGISTER_COUNT ? (register_id)made->place
                                                                        : REGISTER_NONE;
}

bool dataflow_constant(const struct dataflow *flow, value_id value, int64_t *constant)
{
    uint32_t maker = dataflow_maker(flow, value);
    if (maker == NO_STEP || dataflow_operation(flow, maker)->kind != OPERATION_CONSTANT)
        return false;
    *constant = dataflow_operation(flow, maker)->immediate;
    return true;
}

bool dataflow_is_slot(const struct dataflow *flow, uint32_t step)
{
    return flow->steps[step].is_in_frame;
}

static bool starts_round(const struct dataflow *flow, uint32_t loop, const struct value *value)
{
    if (value->kind != VALUE_MERGE || flow->routine->steps[value->step].loop != loop)
        return false;
    input_each (input, flow, value)
        if (input->value &&
            (input->step == NO_STEP || !routine_loop_holds(flow->routine, loop, input->step)))
            return true;
    return false;
}

bool dataflow_is_carried(const struct dataflow *flow, uint32_t loop, const struct loop_value *row)
{
    const struct value *value = &flow->values[row->value];
    return row->stored ? flow->routine->steps[value->step].loop == loop
                       : starts_round(flow, loop, value);
}

bool dataflow_is_handed_over(const struct dataflow *flow, uint32_t loop, value_id value)
{
    return starts_round(flow, loop, &flow->values[value]);
}

bool dataflow_may_stay(struct dataflow *flow, uint32_t loop, value_id value)
{
    AUTO_ARRAY value_id *pending = NULL;
    flow->visits++;
    visit(flow, value, &pending);
    while (arrlenu(pending)) {
        value_id id = arrpop(pending);
        if (flow->values[id].kind != VALUE_MERGE || !dataflow_is_made_in(flow, loop, id))
            continue;
        input_each (input, flow, &flow->values[id]) {
            if (input->value == value)
                return true;
            visit(flow, input->value, &pending);
        }
    }
    return false;
}

const uint32_t *dataflow_predecessors(const struct dataflow *flow, uint32_t step, size_t *count)
{
    const struct block *block = &flow->blocks[flow->steps[step].block];
    *count = step == block->first ? arrlenu(block->last_steps) : 1;
    return step == block->first ? block->last_steps : &flow->steps[step].previous;
}
