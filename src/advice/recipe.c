#include "advice/recipe.h"

#include "base/array.h"

enum { MOST_SHUFFLES = 4, NEAR_STEPS = 256 };

static const struct operation *operation_at(const struct hot_function *function, uint32_t step)
{
    return &function->routine.steps[step].operation;
}

// The one source that a shuffle takes all its lanes from, or none.
static register_id spread_source(const struct hot_function *function, uint32_t step)
{
    const struct operation *operation = operation_at(function, step);
    value_id first = dataflow_operand(function->flow, step, operation->sources[0]);
    for (size_t i = 1; i < operation->source_count; i++)
        if (operation->sources[i] != OPERAND_IMMEDIATE &&
            dataflow_operand(function->flow, step, operation->sources[i]) != first)
            return REGISTER_NONE;
    return operation->kind == OPERATION_SHUFFLE ? operation->sources[0] : REGISTER_NONE;
}

// Moves to the operand of the shuffle that spread this one over its lanes.
static void look_through_shuffles(const struct hot_function *function, uint32_t *step,
                                  register_id *operand)
{
    for (size_t i = 0; i < MOST_SHUFFLES; i++) {
        uint32_t maker =
            dataflow_maker(function->flow, dataflow_operand(function->flow, *step, *operand));
        register_id source = maker == NO_STEP ? REGISTER_NONE : spread_source(function, maker);
        if (!source)
            return;
        *step = maker;
        *operand = source;
    }
}

value_id operand_value(const struct hot_function *function, uint32_t step, register_id operand)
{
    look_through_shuffles(function, &step, &operand);
    return dataflow_operand(function->flow, step, operand);
}

uint32_t operand_maker(struct hot_function *function, uint32_t step, register_id operand)
{
    value_id value = operand_value(function, step, operand);
    uint32_t found = dataflow_maker(function->flow, value);
    if (found != NO_STEP || !value)
        return found;
    AUTO_ARRAY uint32_t *makers = NULL;
    dataflow_makers(function->flow, value, &makers);
    if (arrlenu(makers) != 2)
        return NO_STEP;
    size_t root = operation_at(function, makers[1])->kind == OPERATION_SQUARE_ROOT;
    return operation_at(function, makers[root])->kind == OPERATION_SQUARE_ROOT &&
                   function->routine.steps[makers[!root]].callee
               ? makers[root]
               : NO_STEP;
}

static bool reads_literal(const struct hot_function *function, uint32_t step)
{
    uint64_t address = operation_at(function, step)->instruction.memory;
    return address && !module_code_label(function->module_code, address);
}

// A compiler may load a literal again after each call, and not spill it.
static bool is_reloaded_literal(struct hot_function *function, value_id value)
{
    AUTO_ARRAY uint32_t *makers = NULL;
    if (value)
        dataflow_makers(function->flow, value, &makers);
    array_each (maker, makers)
        if (operation_at(function, *maker)->kind != OPERATION_MOVE ||
            !reads_literal(function, *maker) ||
            operation_at(function, *maker)->instruction.memory !=
                operation_at(function, makers[0])->instruction.memory)
            return false;
    return arrlenu(makers) > 1;
}

bool operand_is_literal(struct hot_function *function, uint32_t step, register_id operand)
{
    look_through_shuffles(function, &step, &operand);
    if (operand == OPERAND_MEMORY && !dataflow_is_slot(function->flow, step))
        return reads_literal(function, step);
    value_id value = dataflow_operand(function->flow, step, operand);
    uint32_t maker = dataflow_maker(function->flow, value);
    if (maker == NO_STEP)
        return is_reloaded_literal(function, value);
    enum operation_kind kind = operation_at(function, maker)->kind;
    return kind == OPERATION_CONSTANT || (kind == OPERATION_MOVE && reads_literal(function, maker));
}

// Whether it comes from a variable of the frame whose stores are not seen, which is read in the
// loop: a callee may have its address, as for a struct that it returns.
static bool may_be_set_by_callee(const struct hot_function *function, uint32_t loop, uint32_t step,
                                 register_id operand, size_t *budget)
{
    value_id value = dataflow_operand(function->flow, step, operand);
    if (operand == OPERAND_MEMORY && (!value || value == dataflow_result(function->flow, step)))
        return dataflow_is_slot(function->flow, step);
    uint32_t maker = dataflow_maker(function->flow, value);
    if (maker == NO_STEP || !routine_loop_holds(&function->routine, loop, maker))
        return false;
    if (!*budget)
        return true;
    --*budget;
    const struct operation *operation = operation_at(function, maker);
    for (size_t i = 0; i < operation->source_count; i++)
        if (may_be_set_by_callee(function, loop, maker, operation->sources[i], budget))
            return true;
    return false;
}

static struct trend trend_in(struct hot_function *function, uint32_t loop, uint32_t step,
                             register_id operand)
{
    value_id value = dataflow_operand(function->flow, step, operand);
    size_t budget = RECIPE_MOST_STEPS;
    if (!loop || (!value && operand != OPERAND_MEMORY))
        return (struct trend){TREND_COMPUTED};
    if (function->loops[loop - 1].has_calls &&
        may_be_set_by_callee(function, loop, step, operand, &budget))
        return (struct trend){TREND_COMPUTED};
    if (value)
        return dataflow_trend(function->flow, loop, value);
    bool stays = dataflow_address_trend(function->flow, loop, step).kind == TREND_INVARIANT;
    return (struct trend){stays ? TREND_INVARIANT : TREND_LOADED, .load = step,
                          .is_reloaded = stays};
}

struct trend operand_trend(struct hot_function *function, uint32_t step, register_id operand)
{
    return trend_in(function, function->routine.steps[step].loop, step, operand);
}

// Whether it takes the same values again in each round of the loop around that of `step`.
static bool repeats(struct hot_function *function, uint32_t step, register_id operand)
{
    uint32_t loop = function->routine.steps[step].loop;
    uint32_t outer = loop ? function->routine.loops[loop - 1].parent : 0;
    return trend_in(function, outer, step, operand).kind == TREND_INVARIANT;
}

uint32_t *result_users(struct hot_function *function, uint32_t step)
{
    uint32_t *users = NULL;
    size_t end = MINIMUM(arrlenu(function->routine.steps), (size_t)step + NEAR_STEPS);
    for (uint32_t at = step - MINIMUM(step, NEAR_STEPS); at < end; at++) {
        const struct operation *operation = operation_at(function, at);
        bool is_copy = operation->kind == OPERATION_MOVE &&
                       (!operation->access.writes || dataflow_is_slot(function->flow, at));
        bool uses = false;
        for (size_t i = 0; !is_copy && i < operation->source_count; i++)
            uses |= operand_maker(function, at, operation->sources[i]) == step;
        if (uses)
            arrput(users, at);
    }
    return users;
}

static enum ingredient converted(struct hot_function *function, uint32_t step)
{
    const struct operation *operation = operation_at(function, step);
    if (operation->source_element.is_float)
        return operation->source_element.size < operation->element.size ? INGREDIENT_SINGLE
                                                                        : INGREDIENT_OTHER;
    if (operand_trend(function, step, operation->sources[0]).kind == TREND_LINEAR)
        return INGREDIENT_COUNTER;
    uint32_t maker = operand_maker(function, step, operation->sources[0]);
    bool is_byte = maker != NO_STEP && operation_at(function, maker)->kind == OPERATION_MOVE &&
                   operation_at(function, maker)->source_element.size == 1;
    return is_byte ? INGREDIENT_BYTE : INGREDIENT_INTEGER;
}

static bool is_arithmetic(const struct operation *operation)
{
    return register_is_vector(operation->destination) &&
           ((operation->kind >= OPERATION_ADD && operation->kind <= OPERATION_MINIMUM_MAXIMUM) ||
            operation->kind == OPERATION_AND || operation->kind == OPERATION_LOGIC ||
            operation->kind == OPERATION_SHUFFLE);
}

// `varying` counts its sources that change, of which the last may be one.
static bool keeps_linear(const struct operation *operation, size_t varying, bool does_last_vary)
{
    switch (operation->kind) {
    case OPERATION_ADD:
    case OPERATION_SUBTRACT:
        return true;
    case OPERATION_MULTIPLY:
    case OPERATION_MULTIPLY_ADD:
        return varying <= 1;
    default:
        return operation->kind == OPERATION_DIVIDE && !does_last_vary;
    }
}

// Returns whether the operand changes.
static bool gather(struct hot_function *function, uint32_t step, register_id operand,
                   struct recipe *recipe)
{
    if (operand == OPERAND_IMMEDIATE || operand_is_literal(function, step, operand)) {
        recipe->ingredients |= INGREDIENT_CONSTANT;
        return false;
    }
    if (operand_trend(function, step, operand).kind == TREND_INVARIANT) {
        recipe->ingredients |= INGREDIENT_INVARIANT;
        recipe->repeats &= repeats(function, step, operand);
        return false;
    }
    uint32_t maker = operand_maker(function, step, operand);
    for (size_t i = 0; i < recipe->step_count; i++)
        if (recipe->steps[i] == maker)
            return true;
    const struct operation *operation = maker == NO_STEP ? NULL : operation_at(function, maker);
    if (!operation || recipe->step_count == RECIPE_MOST_STEPS ||
        (operation->kind != OPERATION_CONVERT && !is_arithmetic(operation))) {
        recipe->ingredients |= INGREDIENT_OTHER;
        recipe->repeats = false;
        return true;
    }
    recipe->steps[recipe->step_count++] = maker;
    if (operation->kind == OPERATION_CONVERT) {
        enum ingredient ingredient = converted(function, maker);
        if (ingredient == INGREDIENT_SINGLE && recipe->passes_widening)
            return gather(function, maker, operation->sources[0], recipe);
        recipe->ingredients |= ingredient;
        recipe->repeats &= repeats(function, maker, operation->sources[0]);
        recipe->byte_count += ingredient == INGREDIENT_BYTE;
        return true;
    }
    size_t varying = 0;
    bool varies = false;
    for (size_t i = 0; i < operation->source_count; i++)
        varying += varies = gather(function, maker, operation->sources[i], recipe);
    recipe->is_linear &= keeps_linear(operation, varying, varies);
    return true;
}

struct recipe recipe_of(struct hot_function *function, uint32_t step, register_id operand)
{
    struct recipe recipe = {.is_linear = true, .repeats = true};
    gather(function, step, operand, &recipe);
    return recipe;
}

struct recipe recipe_past_widening(struct hot_function *function, uint32_t step,
                                   register_id operand)
{
    struct recipe recipe = {.passes_widening = true, .is_linear = true, .repeats = true};
    gather(function, step, operand, &recipe);
    return recipe;
}
