// What pointers and counters start from.
#include "binary/dataflow_graph.h"

enum { MOST_VALUES = 256 };

// Whether the result of a step may be a pointer that `input` holds, moved by some distance.
static bool passes_pointer(const struct operation *operation, const struct input *input)
{
    if (operation->kind == OPERATION_ADDRESS)
        return input->operand == operation->access.base || operation->access.scale == 1;
    return !input->is_address &&
           (operation->kind == OPERATION_ADD || input->operand == operation->sources[0]);
}

void dataflow_origins(struct dataflow *flow, value_id pointer, value_id **origins)
{
    AUTO_ARRAY value_id *pending = NULL;
    arrput(pending, pointer);
    flow->visits++;
    for (size_t met = 0; arrlenu(pending) && met < MOST_VALUES; met++) {
        value_id id = arrpop(pending);
        struct value *value = &flow->values[id];
        if (!id || value->visit == flow->visits)
            continue;
        value->visit = flow->visits;
        if (value->kind != VALUE_RESULT) {
            if (value->kind == VALUE_ARGUMENT)
                arrput(*origins, id);
            input_each (input, flow, value)
                arrput(pending, input->value);
            continue;
        }
        const struct operation *operation = dataflow_operation(flow, value->step);
        enum operation_kind kind = operation->kind;
        bool is_call = operation->instruction.flow == FLOW_CALL;
        if (!is_call && operation->element.size < sizeof(uint64_t))
            continue;
        if (is_call || (kind == OPERATION_ADDRESS && !value->input_count) ||
            (dataflow_loads(flow, value->step) && kind != OPERATION_MULTIPLY &&
             operation->access.size == sizeof(uint64_t)))
            arrput(*origins, id);
        if (kind == OPERATION_ADDRESS || kind == OPERATION_ADD || kind == OPERATION_SUBTRACT ||
            kind == OPERATION_SELECT)
            input_each (input, flow, value)
                if (kind == OPERATION_SELECT || passes_pointer(operation, input))
                    arrput(pending, input->value);
    }
}

bool dataflow_starts_as(const struct dataflow *flow, value_id counter, value_id start)
{
    uint32_t adder = dataflow_maker(flow, counter);
    if (adder != NO_STEP)
        counter = dataflow_operand(flow, adder, dataflow_operation(flow, adder)->sources[0]);
    input_each (input, flow, &flow->values[counter])
        if (flow->values[counter].kind == VALUE_MERGE && input->value == start)
            return true;
    return false;
}
