#include "advice/loop_shape.h"

#include <math.h>

#include "advice/observed.h"
#include "base/array.h"

enum { NEIGHBOURS = 8 };

bool loop_step_is_arithmetic(const struct hot_loop *loop, uint32_t step)
{
    const struct operation *operation = loop_operation(loop, step);
    if (operation->kind < OPERATION_ADDRESS || operation->kind > OPERATION_CONVERT)
        return false;
    struct dataflow *flow = loop->function->flow;
    enum trend_kind trend = dataflow_trend(flow, loop->id, dataflow_result(flow, step)).kind;
    return trend >= TREND_LOADED ||
           (trend == TREND_COMPUTED && (operation->element.is_float || operation->vector_size));
}

// Compilers do the logic and the selections of scalar floats with whole registers.
static bool tells_width(const struct operation *operation)
{
    bool is_bitwise = operation->kind == OPERATION_AND || operation->kind == OPERATION_LOGIC ||
                      operation->kind == OPERATION_SELECT;
    return !is_bitwise || !operation->vector_size || operation->access.size >= 32;
}

static void count_steps(struct loop_shape *shape)
{
    const struct hot_loop *loop = shape->loop;
    struct dataflow *flow = loop->function->flow;
    uint32_t packed = 0;
    uint32_t scalar = 0;
    uint8_t widest = 0;
    array_each (step, loop->steps) {
        const struct operation *operation = loop_operation(loop, *step);
        bool is_access = operation_touches_memory(operation) &&
                         dataflow_address_trend(flow, loop->id, *step).kind != TREND_INVARIANT;
        shape->step_count += operation->kind != OPERATION_NOTHING;
        shape->access_steps += is_access;
        if (!loop_step_is_arithmetic(loop, *step)) {
            shape->counting_steps += !operation_touches_memory(operation) &&
                                     !operation->vector_size && !operation->element.is_float &&
                                     operation->kind != OPERATION_NOTHING;
            continue;
        }
        shape->arithmetic_steps++;
        widest = MAXIMUM(widest, operation->vector_size);
        if (!tells_width(operation))
            continue;
        *(operation->vector_size ? &packed : &scalar) += 1;
        struct element element = operation->element;
        if (element.size <= sizeof(uint64_t) &&
            (element.is_float != shape->element.is_float ? element.is_float
                                                         : element.size > shape->element.size))
            shape->element = element;
    }
    shape->vector_size = packed >= scalar ? widest : 0;
}

// The step whose flags a branch goes by, or NO_STEP.
static uint32_t test_of(const struct hot_loop *loop, uint32_t branch)
{
    struct dataflow *flow = loop->function->flow;
    return dataflow_maker(flow, dataflow_operand(flow, branch, REGISTER_FLAGS));
}

// A test of a counter against a bound, which is 0 for a number in the instruction.
struct count_test {
    struct trend counter;
    value_id counter_value;
    value_id bound;
    bool is_reloaded;
};

static bool read_count_test(const struct hot_loop *loop, uint32_t test, struct count_test *count)
{
    struct dataflow *flow = loop->function->flow;
    const struct operation *operation = loop_operation(loop, test);
    *count = (struct count_test){0};
    for (size_t i = 0; i < operation->source_count; i++) {
        register_id source = operation->sources[i];
        value_id value = dataflow_operand(flow, test, source);
        if (source == OPERAND_IMMEDIATE)
            continue;
        bool is_load = source == OPERAND_MEMORY && !value;
        struct trend trend = is_load ? dataflow_address_trend(flow, loop->id, test)
                                     : dataflow_trend(flow, loop->id, value);
        if (trend.kind == TREND_LINEAR && !is_load) {
            count->counter = trend;
            count->counter_value = value;
        } else if (trend.kind == TREND_INVARIANT) {
            count->is_reloaded = trend.is_reloaded || (is_load && !dataflow_is_slot(flow, test));
            count->bound = value;
        } else {
            return false;
        }
    }
    return count->counter_value;
}

// The rounds, where the bound is a number or a fixed distance from the counter's start.
static double most_rounds(const struct hot_loop *loop, uint32_t test, struct count_test count)
{
    struct dataflow *flow = loop->function->flow;
    const struct operation *operation = loop_operation(loop, test);
    int64_t distance = operation->kind == OPERATION_COMPARE ? operation->immediate : 0;
    uint32_t maker = dataflow_maker(flow, count.bound);
    if (maker != NO_STEP && !dataflow_constant(flow, count.bound, &distance)) {
        const struct operation *made = loop_operation(loop, maker);
        if (made->kind == OPERATION_ADDRESS && !made->access.index && made->access.base &&
            dataflow_starts_as(flow, count.counter_value,
                               dataflow_operand(flow, maker, made->access.base)))
            distance = made->access.displacement;
    }
    bool is_known = distance > 0 && count.counter.step > 0 && !count.counter.step_value;
    return is_known ? (double)distance / (double)count.counter.step : INFINITY;
}

// Where a branch leaves the loop for; NO_STEP if it stays, and the branch itself if that is outside
// the routine.
static uint32_t exit_of(const struct hot_loop *loop, uint32_t branch)
{
    const struct routine *routine = &loop->function->routine;
    uint32_t target = routine->flow[branch].target;
    if (!target || branch + 1 == arrlenu(routine->steps))
        return branch;
    if (!routine_loop_holds(routine, loop->id, target - 1))
        return target - 1;
    return routine_loop_holds(routine, loop->id, branch + 1) ? NO_STEP : branch + 1;
}

// Compilers copy the test into each path through the body, so several exits may be one.
static void read_branches(struct loop_shape *shape)
{
    const struct hot_loop *loop = shape->loop;
    struct dataflow *flow = loop->function->flow;
    struct count_test first = {0};
    bool has_other_exit = false;
    array_each (step, loop->steps) {
        const struct flow_step *flow_step = &loop->function->routine.flow[*step];
        has_other_exit |= flow_step->is_indirect && flow_step->flow == FLOW_JUMP;
        if (flow_step->flow != FLOW_BRANCH)
            continue;
        if (exit_of(loop, *step) == NO_STEP) {
            value_id flags = dataflow_operand(flow, *step, REGISTER_FLAGS);
            shape->data_branches += dataflow_trend(flow, loop->id, flags).kind != TREND_INVARIANT;
            continue;
        }
        uint32_t test = test_of(loop, *step);
        struct count_test count;
        if (test == NO_STEP || !read_count_test(loop, test, &count) ||
            (first.counter_value && first.bound != count.bound)) {
            has_other_exit = true;
            continue;
        }
        first = count;
        shape->reloads_bound |= count.is_reloaded;
        shape->rounds = fmin(shape->rounds, most_rounds(loop, test, count));
    }
    shape->is_counted = first.counter_value && !has_other_exit;
}

struct surroundings {
    uint64_t weight;
    uint32_t step_count;
};

// Adds the steps that run in a row from one on, as long as they are in the loop's parent.
static void add_neighbours(const struct hot_loop *loop, uint32_t step, int direction,
                           struct surroundings *around)
{
    const struct routine *routine = &loop->function->routine;
    uint32_t parent = loop->parent ? loop->parent->id : 0;
    for (int i = 0; i < NEIGHBOURS && step < arrlenu(routine->steps); i++) {
        enum instruction_flow flow = routine->flow[step].flow;
        if (routine->steps[step].loop != parent || flow == FLOW_CALL ||
            (i && direction < 0 && flow > FLOW_BRANCH))
            return;
        around->weight += loop->function->weights[step].blame;
        around->step_count++;
        if (direction > 0 && flow > FLOW_BRANCH)
            return;
        step += (uint32_t)direction;
    }
}

static double guess_rounds(const struct loop_shape *shape)
{
    const struct hot_loop *loop = shape->loop;
    const struct routine *routine = &loop->function->routine;
    struct surroundings around = {0};
    array_each (step, loop->steps) {
        size_t count;
        const uint32_t *before = dataflow_predecessors(loop->function->flow, *step, &count);
        for (size_t i = 0; i < count; i++)
            if (before[i] != NO_STEP && routine->steps[before[i]].loop != loop->id)
                add_neighbours(loop, before[i], -1, &around);
        if (routine->flow[*step].flow == FLOW_BRANCH)
            add_neighbours(loop, exit_of(loop, *step), 1, &around);
    }
    if (!around.weight || !shape->step_count)
        return INFINITY;
    return (double)(loop->self + loop->callees) / shape->step_count /
           ((double)around.weight / around.step_count);
}

struct loop_shape loop_shape_of(const struct review *review, const struct hot_loop *loop)
{
    struct loop_shape shape = {loop};
    count_steps(&shape);
    shape.rounds = guess_rounds(&shape);
    read_branches(&shape);
    uint64_t most_samples = 0;
    array_each (step, loop->steps) {
        const struct access_summary *seen = review_observed(review, loop->function, *step);
        if (seen && seen->rounds && seen->samples > most_samples) {
            most_samples = seen->samples;
            shape.rounds = (double)MINIMUM(seen->rounds, (uint64_t)UINT32_MAX);
            shape.has_seen_rounds = true;
        }
    }
    return shape;
}
