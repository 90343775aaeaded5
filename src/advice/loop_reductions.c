// Tells a reduction, whose rounds may run in any order, from a recurrence, whose rounds may not.
#include "advice/loop_shape.h"
#include "base/array.h"

// The kinds that may be mixed in one reduction share a family. OPERATION_OTHER is none.
static enum operation_kind family_of(const struct operation *operation)
{
    bool takes_carry = operation->reads & REGISTER_BIT(REGISTER_FLAGS);
    switch (operation->kind) {
    case OPERATION_ADD:
    case OPERATION_SUBTRACT:
    case OPERATION_MULTIPLY_ADD:
    case OPERATION_ADDRESS:
        return takes_carry ? OPERATION_OTHER : OPERATION_ADD;
    case OPERATION_MINIMUM_MAXIMUM:
    case OPERATION_SELECT:
    case OPERATION_COMPARE:
        return OPERATION_MINIMUM_MAXIMUM;
    case OPERATION_MULTIPLY:
        return operation->element.is_float ? OPERATION_MULTIPLY : OPERATION_OTHER;
    default:
        return OPERATION_OTHER;
    }
}

static bool holds(const uint32_t *steps, uint32_t step)
{
    array_each (other, steps)
        if (*other == step)
            return true;
    return false;
}

static bool comes_from(const struct hot_loop *loop, value_id value, const uint32_t *steps)
{
    AUTO_ARRAY uint32_t *makers = NULL;
    dataflow_makers(loop->function->flow, value, &makers);
    array_each (maker, makers)
        if (holds(steps, *maker))
            return true;
    return false;
}

// Whether the running value goes into a step once, and as it is: not negated or multiplied.
static bool folds(const struct hot_loop *loop, const struct chain *chain, uint32_t step)
{
    const struct operation *operation = loop_operation(loop, step);
    struct dataflow *flow = loop->function->flow;
    if (operation->kind == OPERATION_ADDRESS)
        return operation->access.base != operation->access.index &&
               (operation->access.scale <= 1 ||
                !comes_from(loop, dataflow_operand(flow, step, operation->access.index),
                            chain->steps));
    size_t uses = 0;
    for (size_t i = 0; i < operation->source_count; i++) {
        if (!comes_from(loop, dataflow_operand(flow, step, operation->sources[i]), chain->steps))
            continue;
        if (uses++ || (operation->kind == OPERATION_SUBTRACT && i != 0) ||
            (operation->kind == OPERATION_MULTIPLY_ADD && i != 2))
            return false;
    }
    return true;
}

static bool is_reduction(const struct hot_loop *loop, const struct chain *chain)
{
    enum operation_kind shared = OPERATION_OTHER;
    bool takes_data = false;
    bool selects = false;
    bool compares = false;
    array_each (step, chain->steps) {
        const struct operation *operation = loop_operation(loop, *step);
        if (operation->kind == OPERATION_MOVE && chain->is_in_memory)
            continue;
        enum operation_kind family = family_of(operation);
        if (family == OPERATION_OTHER || (shared && shared != family) || !folds(loop, chain, *step))
            return false;
        shared = family;
        takes_data |= loop_step_is_arithmetic(loop, *step) || !operation->element.is_float;
        selects |= operation->kind == OPERATION_SELECT;
        compares |= operation->kind == OPERATION_COMPARE;
    }
    // A selection by some other test keeps the place of a maximum, or the last match.
    return !chain->has_load && takes_data && selects == compares;
}

// Whether a step does no more with a running value than to keep it somewhere.
static bool only_keeps(const struct hot_loop *loop, uint32_t step)
{
    const struct operation *operation = loop_operation(loop, step);
    return operation->kind == OPERATION_MOVE &&
           (!operation->access.writes ||
            dataflow_address_trend(loop->function->flow, loop->id, step).kind == TREND_INVARIANT);
}

// Of a value that a round takes over, and that is part of no chain. Mostly it is an element that
// the compiler saved loading again, or a constant that it restores after a call.
static bool is_state(const struct hot_loop *loop, value_id value)
{
    struct dataflow *flow = loop->function->flow;
    AUTO_ARRAY uint32_t *makers = NULL;
    dataflow_makers(flow, value, &makers);
    bool varies = !loop->has_calls;
    size_t constants = 0;
    array_each (maker, makers) {
        if (loop->function->routine.steps[*maker].loop != loop->id)
            continue;
        // The data flow does not see through a call, and so finds no chain in `x = f(x)`.
        if (loop_operation(loop, *maker)->instruction.flow == FLOW_CALL)
            return true;
        varies |= dataflow_trend(flow, loop->id, dataflow_result(flow, *maker)).kind;
        constants += loop_operation(loop, *maker)->kind == OPERATION_CONSTANT &&
                     !register_is_vector(loop_operation(loop, *maker)->destination);
    }
    // A branch chooses between the constants, as for a carry.
    return constants > 1 || (varies && dataflow_may_stay(flow, loop->id, value));
}

static bool reads_earlier_round(const struct hot_loop *loop, const uint32_t *folding, uint32_t step)
{
    struct dataflow *flow = loop->function->flow;
    const struct operation *operation = loop_operation(loop, step);
    // A call is taken to read all that could be an argument, so only the first float counts.
    bool is_call = operation->instruction.flow == FLOW_CALL;
    register_set reads = is_call ? REGISTER_BIT(REGISTER_FIRST_VECTOR) : operation->reads;
    for (int operand = REGISTER_FIRST_GENERAL; operand <= OPERAND_MEMORY; operand++) {
        if (operand != OPERAND_MEMORY && !(reads & REGISTER_BIT(operand)))
            continue;
        value_id value = dataflow_operand(flow, step, (register_id)operand);
        if (!value || dataflow_trend(flow, loop->id, value).kind <= TREND_LINEAR)
            continue;
        if (comes_from(loop, value, folding) ||
            (dataflow_is_handed_over(flow, loop->id, value) && is_state(loop, value)))
            return true;
    }
    return false;
}

bool loop_has_only_reductions(const struct hot_loop *loop)
{
    AUTO_ARRAY uint32_t *folding = NULL;
    const struct chain *chains = dataflow_chains(loop->function->flow, loop->id);
    array_each (chain, chains) {
        if (chain->is_induction)
            continue;
        if (!is_reduction(loop, chain))
            return false;
        array_each (step, chain->steps)
            arrput(folding, *step);
    }
    array_each (step, loop->steps)
        if (!holds(folding, *step) && !only_keeps(loop, *step) &&
            reads_earlier_round(loop, folding, *step))
            return false;
    return true;
}
