// How each value changes from round to round, given the trends of what it is made from.
#include "binary/dataflow_graph.h"

enum { MOST_INDUCTION_VALUES = 128 };

static struct trend trend_of(const struct loop_flow *loop, value_id value)
{
    const struct loop_value *row = loop_flow_find(loop, value);
    return row ? row->trend : (struct trend){TREND_INVARIANT};
}

static int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static struct trend scaled(struct trend trend, int64_t factor)
{
    trend.step = wrapping_product(trend.step, factor);
    return trend;
}

// Of a value that is made from both in some way that is not linear.
static struct trend mixed(struct trend a, struct trend b)
{
    struct trend most = b.kind > a.kind ? b : a;
    if (most.kind == TREND_INVARIANT)
        return (struct trend){.is_reloaded = a.is_reloaded || b.is_reloaded};
    return (struct trend){MAXIMUM(most.kind, TREND_COMPUTED), .load = most.load};
}

static struct trend sum(struct trend a, struct trend b)
{
    if (MAXIMUM(a.kind, b.kind) != TREND_LINEAR)
        return mixed(a, b);
    if (a.kind != b.kind)
        return a.kind == TREND_LINEAR ? a : b;
    if (!a.step || !b.step || a.step_value != b.step_value)
        return (struct trend){TREND_LINEAR};
    a.step = (int64_t)((uint64_t)a.step + (uint64_t)b.step);
    return a.step ? a : (struct trend){TREND_INVARIANT};
}

struct trend loop_flow_address_trend(const struct dataflow *flow, const struct loop_flow *loop,
                                     uint32_t step)
{
    const struct access *access = &dataflow_operation(flow, step)->access;
    struct trend base = trend_of(loop, dataflow_operand(flow, step, access->base));
    struct trend index = trend_of(loop, dataflow_operand(flow, step, access->index));
    return sum(base, scaled(index, access->scale));
}

// The amount that an invariant source stands for, as the step of a linear trend.
static struct trend amount_of(const struct dataflow *flow, uint32_t step, register_id source)
{
    struct trend amount = {TREND_LINEAR, dataflow_operation(flow, step)->immediate};
    value_id value = source == OPERAND_IMMEDIATE ? 0 : dataflow_operand(flow, step, source);
    if (source == OPERAND_IMMEDIATE || dataflow_constant(flow, value, &amount.step))
        return amount;
    return value ? (struct trend){TREND_LINEAR, 1, value} : (struct trend){TREND_LINEAR};
}

static struct trend product(struct trend linear, struct trend amount)
{
    if (linear.step_value && amount.step_value)
        return (struct trend){TREND_LINEAR};
    return amount.step_value ? scaled(amount, linear.step) : scaled(linear, amount.step);
}

// That of what a step reads from memory that is no slot.
static struct trend loaded(const struct cycle *cycle, const struct loop_value *row, uint32_t step)
{
    const struct dataflow *flow = cycle->flow;
    if (row->stored)
        return mixed((struct trend){TREND_COMPUTED}, trend_of(cycle->loop, row->stored));
    struct trend address = loop_flow_address_trend(flow, cycle->loop, step);
    if (address.kind == TREND_CHASED)
        return address;
    if (address.kind != TREND_INVARIANT || row->varies_inside)
        return (struct trend){TREND_LOADED, .load = step};
    return (struct trend){.is_reloaded = address.is_reloaded || !flow->steps[step].is_in_frame};
}

static bool is_plain_integer_work(const struct operation *operation)
{
    return !operation->element.is_float && !(operation->reads & REGISTER_BIT(REGISTER_FLAGS));
}

static struct trend trend_of_result(const struct cycle *cycle, const struct loop_value *row)
{
    const struct dataflow *flow = cycle->flow;
    const struct value *value = &flow->values[row->value];
    uint32_t step = value->step;
    const struct operation *operation = dataflow_operation(flow, step);
    if (operation->kind == OPERATION_ADDRESS)
        return loop_flow_address_trend(flow, cycle->loop, step);
    bool is_opaque = operation->kind == OPERATION_OTHER || operation->kind >= OPERATION_EXCHANGE;
    struct trend memory = dataflow_loads(flow, step) ? loaded(cycle, row, step) : (struct trend){0};
    struct trend all = mixed(memory, (struct trend){is_opaque ? TREND_COMPUTED : TREND_INVARIANT});
    input_each (input, flow, value)
        if (!input->is_address)
            all = mixed(all, trend_of(cycle->loop, input->value));
    if (all.kind != TREND_COMPUTED || value->place == REGISTER_FLAGS ||
        !is_plain_integer_work(operation))
        return all;
    struct trend sources[2];
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        sources[i] =
            operation->sources[i] == OPERAND_MEMORY && dataflow_loads(flow, step)
                ? memory
                : trend_of(cycle->loop, dataflow_operand(flow, step, operation->sources[i]));
    size_t linear = sources[1].kind == TREND_LINEAR;
    bool is_one_linear = sources[linear].kind == TREND_LINEAR && !sources[!linear].kind;
    switch (operation->kind) {
    case OPERATION_MOVE:
        return is_one_linear ? sources[0] : all;
    case OPERATION_ADD:
        return sum(sources[0], sources[1]);
    case OPERATION_SUBTRACT:
        return sum(sources[0], scaled(sources[1], -1));
    case OPERATION_NEGATE:
        return scaled(sources[0], -1);
    case OPERATION_MULTIPLY:
        return is_one_linear && operation->destination == value->place &&
                       __builtin_popcountll(operation->writes) <= 2
                   ? product(sources[linear], amount_of(flow, step, operation->sources[!linear]))
                   : all;
    case OPERATION_SHIFT_LEFT:
        if (!is_one_linear || linear)
            return all;
        return operation->sources[1] == OPERAND_IMMEDIATE
                   ? scaled(sources[0], (int64_t)(UINT64_C(1) << (operation->immediate & 63)))
                   : (struct trend){TREND_LINEAR};
    default:
        return all;
    }
}

// Where paths meet that each bring a value of the same linear trend, that holds on.
static struct trend trend_of_merge(const struct cycle *cycle, const struct loop_value *row)
{
    const struct dataflow *flow = cycle->flow;
    bool is_carried = dataflow_is_carried(flow, cycle->loop->loop, row);
    struct trend all = {TREND_COMPUTED};
    struct trend shared = {TREND_INVARIANT};
    bool is_shared = true;
    // What is loaded again at the end of a round, for the next, is as invariant as at its start.
    bool is_reloaded = is_carried;
    input_each (input, flow, &flow->values[row->value]) {
        is_reloaded &= input->value != row->value;
        if (!input->value || input->value == row->value ||
            (is_carried && !dataflow_is_made_in(flow, cycle->loop->loop, input->value)))
            continue;
        struct trend trend = trend_of(cycle->loop, input->value);
        is_shared &=
            trend.kind == TREND_LINEAR &&
            (!shared.kind || (shared.step == trend.step && shared.step_value == trend.step_value));
        is_reloaded &= trend.kind == TREND_INVARIANT && trend.is_reloaded;
        shared = trend;
        all = mixed(all, trend);
    }
    if (is_reloaded && shared.is_reloaded)
        return shared;
    return is_shared && shared.kind ? shared : all;
}

// Whether a step only adds an invariant to a value of the cycle; then that value, and the amount.
static bool is_increment(const struct cycle *cycle, const struct loop_value *row, value_id *before,
                         struct trend *amount)
{
    const struct dataflow *flow = cycle->flow;
    uint32_t step = flow->values[row->value].step;
    const struct operation *operation = dataflow_operation(flow, step);
    const struct access *access = &operation->access;
    bool is_address = operation->kind == OPERATION_ADDRESS;
    register_id terms[2] = {is_address ? access->base : operation->sources[0],
                            is_address ? access->index : operation->sources[1]};
    int64_t factors[2] = {1, is_address                         ? access->scale
                             : operation->kind == OPERATION_ADD ? 1
                                                                : -1};
    if (!is_address && operation->kind != OPERATION_ADD && operation->kind != OPERATION_SUBTRACT)
        return false;
    size_t own = !cycle_holds(cycle, dataflow_operand(flow, step, terms[0]));
    register_id other = terms[!own];
    value_id added = dataflow_operand(flow, step, other);
    *before = dataflow_operand(flow, step, terms[own]);
    const struct loop_value *added_row = loop_flow_find(cycle->loop, added);
    if (!is_plain_integer_work(operation) || factors[own] != 1 || !cycle_holds(cycle, *before) ||
        cycle_holds(cycle, added) ||
        (added_row && (added_row->trend.kind || added_row->varies_inside)) ||
        (dataflow_loads(flow, step) && loaded(cycle, row, step).kind))
        return false;
    *amount = other ? scaled(amount_of(flow, step, other), factors[!own]) : (struct trend){0};
    if (is_address && access->displacement)
        *amount = sum(*amount, (struct trend){TREND_LINEAR, access->displacement});
    return true;
}

// What a value of a cycle has grown by since `start`, the merge at the top of the round. Its own
// trend holds that meanwhile. Returns false if the paths to it disagree.
static bool find_growth(const struct cycle *cycle, value_id start, value_id id, size_t depth,
                        struct trend *growth)
{
    struct dataflow *flow = cycle->flow;
    struct loop_value *row = loop_flow_find(cycle->loop, id);
    struct value *value = &flow->values[id];
    if (!cycle_holds(cycle, id) || depth > cycle->count)
        return false;
    if ((id == start && depth) || value->visit == flow->visits) {
        *growth = id == start ? (struct trend){0} : row->trend;
        return true;
    }
    value_id before;
    struct trend amount;
    *growth = (struct trend){0};
    if (value->kind == VALUE_RESULT) {
        if (!is_increment(cycle, row, &before, &amount) ||
            !find_growth(cycle, start, before, depth + 1, growth))
            return false;
        *growth = sum(*growth, amount);
    }
    size_t paths = 0;
    input_each (input, flow, value) {
        if (value->kind == VALUE_RESULT || !input->value ||
            (id == start && !cycle_holds(cycle, input->value)))
            continue;
        if (!find_growth(cycle, start, input->value, depth + 1, &amount) ||
            (paths++ && (amount.step != growth->step || amount.step_value != growth->step_value)))
            return false;
        *growth = amount;
    }
    row->trend = *growth;
    value->visit = flow->visits;
    return true;
}

// A cycle that only counts is linear if it is the loop's own. If it is an inner loop's, it has the
// trend of what it starts from.
static bool settle_induction(const struct cycle *cycle, bool is_own, struct trend *trend)
{
    struct dataflow *flow = cycle->flow;
    const struct loop_value *start = NULL;
    value_id first = 0;
    for (size_t i = 0; i < cycle->count && cycle->count <= MOST_INDUCTION_VALUES; i++) {
        const struct loop_value *row = &cycle->loop->values[cycle->rows[i]];
        const struct value *value = &flow->values[row->value];
        input_each (input, flow, value) {
            if (value->kind != VALUE_MERGE || !input->value || cycle_holds(cycle, input->value))
                continue;
            bool is_reset = input->step != NO_STEP &&
                            routine_loop_holds(flow->routine,
                                               flow->routine->steps[value->step].loop, input->step);
            if (is_reset || (start && start != row))
                return false;
            start = row;
            first = input->value;
        }
    }
    flow->visits++;
    *trend = (struct trend){0};
    if (!start || !find_growth(cycle, start->value, start->value, 0, trend))
        return false;
    *trend = is_own ? *trend : trend_of(cycle->loop, first);
    return true;
}

static struct trend trend_of_tangle(const struct cycle *cycle, bool is_own)
{
    const struct dataflow *flow = cycle->flow;
    struct trend all = {TREND_COMPUTED};
    for (size_t i = 0; i < cycle->count; i++) {
        const struct loop_value *row = &cycle->loop->values[cycle->rows[i]];
        const struct value *value = &flow->values[row->value];
        bool is_load = value->kind == VALUE_RESULT && dataflow_loads(flow, value->step);
        input_each (input, flow, value) {
            bool is_inside = cycle_holds(cycle, input->value);
            struct trend trend =
                is_inside ? (struct trend){TREND_COMPUTED} : trend_of(cycle->loop, input->value);
            if (is_load && input->is_address && trend.kind && trend.kind != TREND_CHASED)
                trend = (struct trend){is_inside && is_own ? TREND_CHASED : TREND_LOADED,
                                       .load = value->step};
            all = mixed(all, trend);
        }
    }
    return all;
}

void cycle_settle_trends(const struct cycle *cycle)
{
    const struct dataflow *flow = cycle->flow;
    struct loop_value *rows = cycle->loop->values;
    if (cycle->count == 1) {
        struct loop_value *row = &rows[cycle->rows[0]];
        const struct value *value = &flow->values[row->value];
        input_each (input, flow, value) {
            const struct loop_value *from = loop_flow_find(cycle->loop, input->value);
            row->varies_inside |= from && from->varies_inside;
        }
        row->trend =
            value->kind == VALUE_MERGE ? trend_of_merge(cycle, row) : trend_of_result(cycle, row);
        return;
    }
    bool is_own = false;
    for (size_t i = 0; i < cycle->count; i++)
        is_own |= dataflow_is_carried(flow, cycle->loop->loop, &rows[cycle->rows[i]]);
    struct trend trend;
    if (!settle_induction(cycle, is_own, &trend))
        trend = trend_of_tangle(cycle, is_own);
    for (size_t i = 0; i < cycle->count; i++) {
        rows[cycle->rows[i]].trend = trend;
        rows[cycle->rows[i]].varies_inside = !is_own;
    }
}
