#include "advice/address_origin.h"

#include "base/array.h"

// Scaling an index takes a few steps. More is a computation, such as a hash.
enum { MOST_DEPTH = 4, MOST_VISITS = 64 };

struct trail {
    const struct hot_function *function;
    uint32_t loop;
    size_t visits;
    struct address_origin origin;
};

// Outside any loop, only what is plainly the same in each call counts.
static bool is_fixed(const struct trail *trail, uint32_t step, register_id operand)
{
    struct dataflow *flow = trail->function->flow;
    if (!operand || operand == OPERAND_IMMEDIATE)
        return true;
    value_id value = dataflow_operand(flow, step, operand);
    int64_t constant;
    if (!trail->loop)
        return dataflow_constant(flow, value, &constant);
    return (value || operand != OPERAND_MEMORY ? dataflow_trend(flow, trail->loop, value)
                                               : dataflow_address_trend(flow, trail->loop, step))
               .kind == TREND_INVARIANT;
}

static bool follow(struct trail *trail, value_id value, unsigned depth);

static bool note_load(struct trail *trail, uint32_t step)
{
    const struct operation *load = &trail->function->routine.steps[step].operation;
    trail->origin.kind = ADDRESS_FROM_POINTER;
    trail->origin.load = step;
    trail->origin.is_index |= load->access.size != sizeof(uint64_t);
    // A byte reaches no further than a small table.
    return load->access.size > 1;
}

static bool follow_operand(struct trail *trail, uint32_t step, register_id operand, unsigned depth)
{
    value_id value = dataflow_operand(trail->function->flow, step, operand);
    if (is_fixed(trail, step, operand))
        return true;
    return !value && operand == OPERAND_MEMORY ? note_load(trail, step)
                                               : follow(trail, value, depth + 1);
}

static bool follow_maker(struct trail *trail, uint32_t step, unsigned depth)
{
    const struct operation *operation = &trail->function->routine.steps[step].operation;
    bool is_address = operation->kind == OPERATION_ADDRESS;
    register_id first = is_address ? operation->access.base : operation->sources[0];
    register_id second = is_address ? operation->access.index : operation->sources[1];
    switch (operation->kind) {
    case OPERATION_CONSTANT:
        return true;
    case OPERATION_MOVE:
        if (operation->access.reads && !dataflow_is_slot(trail->function->flow, step))
            return is_fixed(trail, step, OPERAND_MEMORY) || note_load(trail, step);
        return first != OPERAND_MEMORY && follow_operand(trail, step, first, depth);
    case OPERATION_SELECT:
        return second && follow_operand(trail, step, first, depth) &&
               follow_operand(trail, step, second, depth);
    case OPERATION_ADDRESS:
    case OPERATION_ADD:
    case OPERATION_SUBTRACT:
    case OPERATION_MULTIPLY:
    case OPERATION_SHIFT_LEFT:
    case OPERATION_SHIFT_RIGHT:
    case OPERATION_AND:
        break;
    default:
        return false;
    }
    // i * 24 is made as (i + 2 * i) * 8.
    bool is_one = first == second || is_fixed(trail, step, second);
    if (!is_one && !is_fixed(trail, step, first))
        return false;
    bool is_offset =
        is_address ? !second : second == OPERAND_IMMEDIATE && operation->kind <= OPERATION_SUBTRACT;
    trail->origin.is_index |= !is_offset;
    return follow_operand(trail, step, is_one ? first : second, depth);
}

// Returns whether every path leads to a load, or to what does not change.
static bool follow(struct trail *trail, value_id value, unsigned depth)
{
    const struct hot_function *function = trail->function;
    if (!value || depth > MOST_DEPTH)
        return false;
    if (dataflow_argument(function->flow, value) && !trail->origin.kind)
        trail->origin =
            (struct address_origin){ADDRESS_FROM_ARGUMENT, .is_index = trail->origin.is_index,
                                    .argument = dataflow_argument(function->flow, value)};
    AUTO_ARRAY uint32_t *makers = NULL;
    dataflow_makers(function->flow, value, &makers);
    array_each (maker, makers)
        if (++trail->visits > MOST_VISITS ||
            (routine_loop_holds(&function->routine, trail->loop, *maker) &&
             !follow_maker(trail, *maker, depth)))
            return false;
    return true;
}

static struct address_origin trace(const struct hot_function *function, uint32_t loop,
                                   value_id value, bool is_index)
{
    struct trail trail = {function, loop, .origin.is_index = is_index};
    if (!follow(&trail, value, 0) ||
        (trail.origin.kind == ADDRESS_FROM_ARGUMENT && trail.origin.is_index))
        return (struct address_origin){ADDRESS_WORKED_OUT};
    if (trail.origin.kind == ADDRESS_FROM_POINTER && trail.origin.is_index)
        trail.origin.kind = ADDRESS_FROM_INDEX;
    return trail.origin;
}

// By whichever of its base and its index changes less predictably.
static struct address_origin trace_access(const struct hot_function *function, uint32_t loop,
                                          uint32_t step)
{
    const struct access *access = &function->routine.steps[step].operation.access;
    value_id base = dataflow_operand(function->flow, step, access->base);
    value_id index = dataflow_operand(function->flow, step, access->index);
    if (!loop || !index)
        return trace(function, loop, index ? index : base, index);
    enum trend_kind of_base =
        base ? dataflow_trend(function->flow, loop, base).kind : TREND_INVARIANT;
    bool is_by_index = dataflow_trend(function->flow, loop, index).kind > of_base;
    return trace(function, loop, is_by_index ? index : base, is_by_index);
}

// An interpreter's next instruction and a decoder's next code depend on the last too, but are
// worked out from it. A link is only fetched.
static struct address_origin find_link(const struct hot_function *function, uint32_t loop,
                                       struct trend trend, struct address_origin origin)
{
    if (trend.kind != TREND_CHASED || origin.kind < ADDRESS_FROM_POINTER)
        return origin;
    struct address_origin link = trace_access(function, loop, trend.load);
    if (link.kind < ADDRESS_FROM_POINTER ||
        dataflow_address_trend(function->flow, loop, link.load).kind != TREND_CHASED)
        return origin;
    return (struct address_origin){ADDRESS_FROM_LINK, trend.load, link.is_index};
}

struct address_origin origin_of_access(const struct hot_function *function, uint32_t step)
{
    return origin_of_access_in(function, function->routine.steps[step].loop, step);
}

struct address_origin origin_of_access_in(const struct hot_function *function, uint32_t loop,
                                          uint32_t step)
{
    const struct routine *routine = &function->routine;
    // A loop over the parts of one object leaves the question to the loops around it.
    for (; loop; loop = routine->loops[loop - 1].parent) {
        struct trend trend = dataflow_address_trend(function->flow, loop, step);
        if (trend.kind != TREND_INVARIANT)
            return find_link(function, loop, trend, trace_access(function, loop, step));
    }
    return trace_access(function, 0, step);
}

struct address_origin origin_of_pointer(const struct hot_function *function, uint32_t step,
                                        register_id operand)
{
    value_id value = dataflow_operand(function->flow, step, operand);
    uint32_t loop = function->routine.steps[step].loop;
    struct trend trend = loop ? dataflow_trend(function->flow, loop, value) : (struct trend){0};
    loop = trend.kind == TREND_INVARIANT ? 0 : loop;
    return find_link(function, loop, trend, trace(function, loop, value, false));
}
