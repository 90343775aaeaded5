#include "advice/parallel_loop.h"

#include <stdlib.h>

#include "advice/arithmetic.h"
#include "advice/streams.h"
#include "base/array.h"

enum {
    MOST_STEPS_TO_CALL = 12,
    MOST_STEPS_TO_ARGUMENT = 4,
    MOST_STEPS_TO_FAILURE = 16,
    NEAR_BYTES = 128,
    MOST_STEPS_TO_LOAD = 128,
};

static enum trend_kind trend_of(const struct hot_loop *loop, uint32_t step, register_id operand)
{
    struct dataflow *flow = loop->function->flow;
    if (operand == OPERAND_IMMEDIATE)
        return TREND_INVARIANT;
    return dataflow_trend(flow, loop->id, dataflow_operand(flow, step, operand)).kind;
}

// Whether a value is made from an argument by a few steps of arithmetic.
static bool comes_from_argument(const struct hot_function *function, value_id value, int depth)
{
    uint32_t maker = dataflow_maker(function->flow, value);
    if (maker == NO_STEP || !depth || function->routine.flow[maker].flow == FLOW_CALL)
        return dataflow_argument(function->flow, value) != REGISTER_NONE;
    const struct operation *operation = &function->routine.steps[maker].operation;
    const register_id inputs[] = {operation->sources[0], operation->access.base,
                                  operation->access.index};
    for (size_t i = 0; i < COUNT_OF(inputs) && !operation->access.reads; i++)
        if (inputs[i] && inputs[i] < REGISTER_COUNT &&
            comes_from_argument(function, dataflow_operand(function->flow, maker, inputs[i]),
                                depth - 1))
            return true;
    return false;
}

// A loop over the words of the command line often has one round that does all the work.
static bool is_argument_count(const struct hot_loop *loop, uint32_t step, register_id operand)
{
    const struct hot_function *function = loop->function;
    return strcmp(function->name, "main") == 0 && operand != OPERAND_IMMEDIATE &&
           comes_from_argument(function, dataflow_operand(function->flow, step, operand),
                               MOST_STEPS_TO_ARGUMENT);
}

// Whether it sets the flags by a counter. The limit may be read anew each round, as after a call.
static bool tests_counter(const struct hot_loop *loop, uint32_t step)
{
    const struct operation *operation = &loop->function->routine.steps[step].operation;
    bool has_counter = false;
    for (size_t i = 0; i < operation->source_count; i++) {
        enum trend_kind trend = trend_of(loop, step, operation->sources[i]);
        if (trend >= TREND_LOADED || is_argument_count(loop, step, operation->sources[i]))
            return false;
        has_counter |= trend == TREND_LINEAR;
    }
    return has_counter;
}

// Such a way out is taken at once or never, and leads to another version of the loop.
static bool tests_invariants(const struct hot_loop *loop, uint32_t step)
{
    const struct operation *operation = &loop->function->routine.steps[step].operation;
    for (size_t i = 0; i < operation->source_count; i++)
        if (operation->sources[i] == OPERAND_MEMORY ||
            trend_of(loop, step, operation->sources[i]) != TREND_INVARIANT)
            return false;
    return operation->source_count;
}

bool parallel_gives_up(const struct routine *routine, uint32_t step)
{
    uint32_t end = MINIMUM(step + MOST_STEPS_TO_FAILURE, (uint32_t)arrlenu(routine->steps));
    while (step < end &&
           (routine->flow[step].flow == FLOW_NEXT || routine->flow[step].flow == FLOW_CALL))
        step++;
    return step < end && routine->flow[step].flow == FLOW_TRAP;
}

// A loop that may also end early, as a search does, cannot be dealt out beforehand.
static bool is_counted(const struct hot_loop *loop)
{
    const struct routine *routine = &loop->function->routine;
    const struct dataflow *flow = loop->function->flow;
    bool has_end = false;
    for (uint32_t step = 0; step + 1 < arrlenu(routine->steps); step++) {
        const struct flow_step *branch = &routine->flow[step];
        // A branch out of the routine goes to its cold part.
        if (branch->flow != FLOW_BRANCH || !branch->target ||
            !routine_loop_holds(routine, loop->id, step))
            continue;
        uint32_t way_out =
            routine_loop_holds(routine, loop->id, step + 1) ? branch->target - 1 : step + 1;
        if (routine_loop_holds(routine, loop->id, way_out) || parallel_gives_up(routine, way_out))
            continue;
        uint32_t test = dataflow_maker(flow, dataflow_operand(flow, step, REGISTER_FLAGS));
        if (test != NO_STEP && tests_invariants(loop, test))
            continue;
        if (routine->steps[step].loop != loop->id || test == NO_STEP || !tests_counter(loop, test))
            return false;
        has_end = true;
    }
    return has_end;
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

// As in `state = next(state)`, which is no chain, since what a call reads is not known.
static bool passes_last_result(const struct hot_loop *loop, uint32_t step)
{
    const struct routine *routine = &loop->function->routine;
    struct dataflow *flow = loop->function->flow;
    if (routine->steps[step].operation.kind != OPERATION_MOVE || !is_argument(routine, step) ||
        dataflow_maker(flow, dataflow_result(flow, step)) != NO_STEP)
        return false;
    AUTO_ARRAY uint32_t *makers = NULL;
    dataflow_makers(flow, dataflow_result(flow, step), &makers);
    array_each (maker, makers)
        if (*maker > step && routine->flow[*maker].flow == FLOW_CALL &&
            routine->steps[*maker].loop == loop->id)
            return true;
    return false;
}

// Whether a step stores where other rounds may too: at a place that data picks, in a count or a
// position that some object keeps, or along the same array each time.
static bool stores_to_shared(const struct hot_loop *loop, uint32_t step)
{
    const struct step *row = &loop->function->routine.steps[step];
    struct dataflow *flow = loop->function->flow;
    if (!row->operation.access.writes || !row->operation.access.base ||
        dataflow_is_slot(flow, step))
        return false;
    enum trend_kind trend = dataflow_address_trend(flow, row->loop, step).kind;
    if (trend == TREND_LINEAR && row->loop != loop->id)
        return dataflow_address_trend(flow, loop->id, step).kind == TREND_INVARIANT;
    return trend >= TREND_LOADED ||
           (trend == TREND_INVARIANT && row->loop == loop->id && !row->operation.element.is_float);
}

static bool share_origin(struct dataflow *flow, value_id a, value_id b)
{
    AUTO_ARRAY value_id *first = NULL;
    AUTO_ARRAY value_id *second = NULL;
    dataflow_origins(flow, a, &first);
    dataflow_origins(flow, b, &second);
    array_each (one, first)
        array_each (other, second)
            if (*one == *other)
                return true;
    return false;
}

// Whether a load is plainly of an element that its own round stores, or of one beside that.
static bool reads_own_element(const struct hot_loop *loop, uint32_t load)
{
    const struct hot_function *function = loop->function;
    const struct step *steps = function->routine.steps;
    struct trend trend = dataflow_address_trend(function->flow, loop->id, load);
    bool has_step = trend.kind == TREND_LINEAR && trend.step && !trend.step_value;
    int64_t reach = has_step ? MINIMUM(llabs(trend.step), NEAR_BYTES) : NEAR_BYTES;
    struct stream read = {load, &steps[load].operation.access};
    array_each (step, function->loops[steps[load].loop - 1].steps) {
        struct stream written = {*step, &steps[*step].operation.access};
        int64_t distance;
        if (!written.access->writes || !streams_are_abreast(function, &written, &read, &distance))
            continue;
        if (llabs(distance) < reach)
            return true;
    }
    return false;
}

// Whether a load may get what a store leaves in another round.
static bool reads_other_round(const struct hot_loop *loop, uint32_t store, uint32_t load)
{
    struct dataflow *flow = loop->function->flow;
    const struct access *written = &loop->function->routine.steps[store].operation.access;
    const struct access *read = &loop->function->routine.steps[load].operation.access;
    return read->reads && read->base && !dataflow_is_slot(flow, load) &&
           share_origin(flow, dataflow_operand(flow, store, written->base),
                        dataflow_operand(flow, load, read->base)) &&
           !reads_own_element(loop, load);
}

// Whether a call is handed the array that a store goes to, and so may read any round's element.
static bool gets_array(const struct hot_loop *loop, uint32_t store, uint32_t call)
{
    struct dataflow *flow = loop->function->flow;
    const struct step *steps = loop->function->routine.steps;
    if (steps[call].operation.instruction.flow != FLOW_CALL || math_call_is_known(&steps[call]))
        return false;
    value_id array = dataflow_operand(flow, store, steps[store].operation.access.base);
    for (uint32_t step = call - MINIMUM(call, MOST_STEPS_TO_CALL); step < call; step++)
        if (is_argument(&loop->function->routine, step) &&
            share_origin(flow, array, dataflow_result(flow, step)))
            return true;
    return false;
}

static bool feeds_other_round(const struct hot_loop *loop, uint32_t store)
{
    const struct routine *routine = &loop->function->routine;
    const struct access *access = &routine->steps[store].operation.access;
    if (!access->writes || !access->base || dataflow_is_slot(loop->function->flow, store))
        return false;
    uint32_t end = MINIMUM(store + MOST_STEPS_TO_LOAD, (uint32_t)arrlenu(routine->steps));
    for (uint32_t load = store - MINIMUM(store, MOST_STEPS_TO_LOAD); load < end; load++)
        if (routine_loop_holds(routine, loop->id, load) &&
            (reads_other_round(loop, store, load) || gets_array(loop, store, load)))
            return true;
    return false;
}

bool parallel_loop_is_divisible(struct review *review, const struct hot_loop *loop)
{
    const struct routine *routine = &loop->function->routine;
    if (!is_counted(loop) || !parallel_calls_are_harmless(review, loop))
        return false;
    const struct chain *chains = dataflow_chains(loop->function->flow, loop->id);
    array_each (chain, chains)
        if (!chain->is_induction && !is_reduction(routine, chain))
            return false;
    bool is_used = false;
    for (uint32_t step = 0; step < arrlenu(routine->steps); step++) {
        if (!routine_loop_holds(routine, loop->id, step))
            continue;
        if (passes_last_result(loop, step) || stores_to_shared(loop, step) ||
            feeds_other_round(loop, step))
            return false;
        is_used = is_used || uses_counter(loop, step);
    }
    return is_used;
}
