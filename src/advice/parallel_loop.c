#include "advice/parallel_loop.h"

#include "base/array.h"

enum { MOST_STEPS_TO_CALL = 12 };

static enum trend_kind trend_of(const struct hot_loop *loop, uint32_t step, register_id operand)
{
    struct dataflow *flow = loop->function->flow;
    if (operand == OPERAND_IMMEDIATE)
        return TREND_INVARIANT;
    return dataflow_trend(flow, loop->id, dataflow_operand(flow, step, operand)).kind;
}

// Whether it sets the flags by a counter. The limit may be read anew each round, as after a call.
static bool tests_counter(const struct hot_loop *loop, uint32_t step)
{
    const struct operation *operation = &loop->function->routine.steps[step].operation;
    bool has_counter = false;
    for (size_t i = 0; i < operation->source_count; i++) {
        enum trend_kind trend = trend_of(loop, step, operation->sources[i]);
        if (trend >= TREND_LOADED)
            return false;
        has_counter |= trend == TREND_LINEAR;
    }
    return has_counter;
}

// Exits that never return, such as failed assertions, are no concern of a caller's.
static bool is_counted(const struct hot_loop *loop)
{
    const struct routine *routine = &loop->function->routine;
    const struct dataflow *flow = loop->function->flow;
    array_each (step, loop->steps) {
        const struct flow_step *branch = &routine->flow[*step];
        if (branch->flow != FLOW_BRANCH ||
            (branch->target && routine_loop_holds(routine, loop->id, branch->target - 1) &&
             *step + 1 < arrlenu(routine->steps) &&
             routine_loop_holds(routine, loop->id, *step + 1)))
            continue;
        uint32_t test = dataflow_maker(flow, dataflow_operand(flow, *step, REGISTER_FLAGS));
        if (test != NO_STEP && tests_counter(loop, test))
            return true;
    }
    return false;
}

static bool is_argument(const struct routine *routine, uint32_t step)
{
    register_id destination = routine->steps[step].operation.destination;
    if (destination >= REGISTER_COUNT)
        return false;
    uint32_t end = MINIMUM(step + MOST_STEPS_TO_CALL, (uint32_t)arrlenu(routine->steps));
    for (uint32_t next = step + 1; next < end; next++) {
        if (routine->steps[next].operation.writes & REGISTER_BIT(destination))
            return routine->flow[next].flow == FLOW_CALL;
        if (routine->flow[next].flow != FLOW_NEXT ||
            routine->steps[next].operation.reads & REGISTER_BIT(destination))
            return false;
    }
    return false;
}

static bool uses_counter(const struct hot_loop *loop, uint32_t step)
{
    const struct routine *routine = &loop->function->routine;
    const struct operation *operation = &routine->steps[step].operation;
    struct dataflow *flow = loop->function->flow;
    if (operation_touches_memory(operation) && !dataflow_is_slot(flow, step) &&
        dataflow_address_trend(flow, loop->id, step).kind == TREND_LINEAR)
        return true;
    if (is_argument(routine, step))
        return dataflow_trend(flow, loop->id, dataflow_result(flow, step)).kind == TREND_LINEAR;
    bool computes = operation->kind == OPERATION_CONVERT || operation->kind == OPERATION_MULTIPLY;
    for (size_t i = 0; computes && i < operation->source_count; i++)
        if (trend_of(loop, step, operation->sources[i]) == TREND_LINEAR)
            return true;
    return false;
}

// A sum, a least or a greatest value can be kept by each thread, and merged.
static bool is_reduction(const struct routine *routine, const struct chain *chain)
{
    array_each (step, chain->steps) {
        enum operation_kind kind = routine->steps[*step].operation.kind;
        if (kind == OPERATION_MULTIPLY || kind == OPERATION_DIVIDE ||
            kind == OPERATION_SQUARE_ROOT || kind == OPERATION_SHIFT_LEFT ||
            kind == OPERATION_SHIFT_RIGHT)
            return false;
    }
    return !chain->has_load;
}

enum loop_outlook parallel_loop_judge(const struct hot_loop *loop)
{
    const struct routine *routine = &loop->function->routine;
    if (!is_counted(loop))
        return LOOP_OPEN;
    const struct chain *chains = dataflow_chains(loop->function->flow, loop->id);
    array_each (chain, chains)
        if (!chain->is_induction && !is_reduction(routine, chain))
            return LOOP_CARRIES;
    for (uint32_t step = 0; step < arrlenu(routine->steps); step++)
        if (routine_loop_holds(routine, loop->id, step) && uses_counter(loop, step))
            return LOOP_DIVISIBLE;
    return LOOP_REPEATS;
}
