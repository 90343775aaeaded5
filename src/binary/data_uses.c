#include "binary/data_uses_state.h"

enum {
    MOST_PASSES = 8,
    WORD_BYTES = 8,
    // A program that is not position independent lies above this, and no member lies so far in.
    LOWEST_FIXED_ADDRESS = 0x400000,
};

#define hint_each(hint, inference, value) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
    for (struct hint *hint = hint_at(inference, (inference)->first_hints[value]); (hint);  \
         (hint) = hint_at(inference, (hint)->next))

static struct hint *hint_at(const struct inference *inference, uint32_t row)
{
    return row ? &inference->hints[row - 1] : NULL;
}

// The plainest account that all variables of a value agree with, wherever they are.
static struct pointing agreed_meaning(struct inference *inference, value_id value)
{
    struct pointing agreed = {0};
    hint_each(hint, inference, value)
    {
        struct pointing told = inference_read_hint(inference, hint);
        if (!told.type || (!told.type->size && !told.type->element))
            continue;
        if (!agreed.type || pointing_encloses(agreed, told))
            agreed = told;
        else if (!pointing_encloses(told, agreed))
            return (struct pointing){0};
    }
    return agreed;
}

static bool hits(struct pointing base, struct pointing rest)
{
    struct target target;
    return pointing_resolve(pointing_add(base, rest, 0), &target);
}

// What a step's operand is, by the data flow and the variables that are there at that step. If it
// is the base of an address, `rest` is the remainder of that, and rules out what it would miss.
static struct pointing operand_at(struct inference *inference, uint32_t step, register_id operand,
                                  const struct pointing *rest)
{
    value_id value = dataflow_operand(inference->flow, step, operand);
    if (!value)
        return pointing_unknown(0);
    uint64_t address = inference->routine->steps[step].address;
    struct pointing derived = inference->meanings[value];
    struct pointing best = !rest || hits(derived, *rest) ? derived : (struct pointing){0};
    hint_each(hint, inference, value)
    {
        if (!hint->is_lasting && (address < hint->place->start || address >= hint->place->end))
            continue;
        struct pointing told = inference_read_hint(inference, hint);
        if (told.type && (!rest || hits(told, *rest)))
            best = pointing_prefer(best, told);
        else if (told.type && !derived.type)
            derived = told;
    }
    return best.type ? best : derived;
}

static struct pointing address_of(struct inference *inference, uint32_t step, uint32_t fresh)
{
    const struct operation *operation = &inference->routine->steps[step].operation;
    const struct access *access = &operation->access;
    if (access->is_thread_local)
        return pointing_unknown(fresh);
    if (!access->base && !access->index) {
        struct pointing global = inference_global_at(inference, (uint64_t)access->displacement);
        return global.type ? global : pointing_unknown(fresh);
    }
    struct pointing index = pointing_number(0);
    if (access->index)
        index = register_is_vector(access->index)
                    ? pointing_unknown(fresh)
                    : operand_at(inference, step, access->index, NULL);
    if (access->scale > 1)
        index = pointing_multiply(index, pointing_number(access->scale), fresh);
    const struct frame_step *frame = &inference->frame_steps[step];
    if (frame->is_in_frame && frame->variable.type)
        return pointing_add(frame->variable, index, fresh);
    if (frame->is_in_frame)
        return (struct pointing){.stride = 1, .factor = fresh, .is_set = true, .is_on_stack = true};
    struct pointing sum = pointing_add(index, pointing_number(access->displacement), fresh);
    bool is_touched = operation_touches_memory(operation);
    if (access->base)
        sum = pointing_add(
            operand_at(inference, step, access->base, is_touched && !sum.type ? &sum : NULL), sum,
            fresh);
    if (!is_touched || sum.type || sum.offset < LOWEST_FIXED_ADDRESS)
        return sum;
    struct pointing global = inference_global_at(inference, (uint64_t)sum.offset);
    global.stride = sum.stride;
    return global.type ? global : sum;
}

static struct pointing source_of(struct inference *inference, uint32_t step, size_t index,
                                 uint32_t fresh)
{
    const struct operation *operation = &inference->routine->steps[step].operation;
    register_id source = operation->sources[index];
    if (source == OPERAND_IMMEDIATE)
        return pointing_number(operation->immediate);
    if (source != OPERAND_MEMORY)
        return source ? operand_at(inference, step, source, NULL) : pointing_unknown(fresh);
    struct pointing loaded = {0};
    if (operation->access.size == WORD_BYTES)
        loaded = inference_follow(inference, address_of(inference, step, fresh));
    if (dataflow_loads(inference->flow, step))
        return loaded.type ? loaded : pointing_unknown(fresh);
    return pointing_prefer(operand_at(inference, step, source, NULL), loaded);
}

static struct pointing result_of_call(struct inference *inference, const struct step *step)
{
    struct debug_types *types = inference->sources->types;
    Dwarf_Die callee;
    if (!debug_info_function_at(types->catalog.info, step->operation.instruction.target,
                                step->address, &callee))
        return (struct pointing){0};
    struct pointing result = {debug_type_of(types, &callee), .is_set = true};
    return result.type->size == WORD_BYTES ? inference_follow(inference, result)
                                           : (struct pointing){0};
}

static struct pointing calculate(struct inference *inference, uint32_t step, uint32_t fresh)
{
    const struct operation *operation = &inference->routine->steps[step].operation;
    size_t last = operation->source_count - 1U;
    if (operation->source_count < 2)
        return pointing_unknown(fresh);
    struct pointing a = source_of(inference, step, last - 1, fresh);
    struct pointing b = source_of(inference, step, last, 0);
    bool is_constant = operation->sources[last] == OPERAND_IMMEDIATE;
    int64_t constant = operation->immediate;
    switch (operation->kind) {
    case OPERATION_ADD:
        return pointing_add(a, b, fresh);
    case OPERATION_SUBTRACT:
        // A distance keeps its type, and so spoils the sum with which a loop over one array
        // reaches into another.
        return a.type && b.type
                   ? pointing_add(a, pointing_unknown(fresh), fresh)
                   : pointing_add(a, pointing_multiply(b, pointing_number(-1), fresh), fresh);
    case OPERATION_MULTIPLY:
        return pointing_multiply(a, b, fresh);
    case OPERATION_SHIFT_LEFT:
        return is_constant && constant >= 0 && constant < 32
                   ? pointing_multiply(a, pointing_number(INT64_C(1) << constant), fresh)
                   : pointing_unknown(fresh);
    case OPERATION_AND:
        return is_constant && (uint32_t)constant
                   ? pointing_multiply(
                         pointing_unknown(fresh),
                         pointing_number(INT64_C(1) << __builtin_ctz((uint32_t)constant)), fresh)
                   : pointing_unknown(fresh);
    default:
        return pointing_join(a, b, fresh);
    }
}

static struct pointing result_of(struct inference *inference, uint32_t step, value_id value)
{
    const struct step *at = &inference->routine->steps[step];
    register_id destination = at->operation.destination;
    if (!destination || (destination >= REGISTER_FIRST_VECTOR && destination != OPERAND_MEMORY))
        return pointing_unknown(value);
    struct pointing returned;
    switch (at->operation.kind) {
    case OPERATION_CONSTANT:
        return pointing_number(at->operation.immediate);
    case OPERATION_ADDRESS:
        return address_of(inference, step, value);
    case OPERATION_MOVE:
        return source_of(inference, step, 0, value);
    case OPERATION_CONTROL:
        returned = result_of_call(inference, at);
        return returned.type ? returned : pointing_unknown(value);
    case OPERATION_ADD:
    case OPERATION_SUBTRACT:
    case OPERATION_MULTIPLY:
    case OPERATION_SHIFT_LEFT:
    case OPERATION_AND:
    case OPERATION_SELECT:
        return calculate(inference, step, value);
    default:
        return pointing_unknown(value);
    }
}

// Starts from what was known, so that a pointer which runs through an array keeps its first offset.
static struct pointing merge(struct inference *inference, value_id value)
{
    struct pointing joined = {0};
    bool has_type = false;
    input_each (input, inference->flow, &inference->flow->values[value]) {
        struct pointing path = inference->meanings[input->value];
        joined = pointing_join(joined, path, value);
        if (has_type && !joined.type)
            break;
        has_type = joined.type;
    }
    struct pointing before = inference->meanings[value];
    if (joined.type && joined.type == before.type && joined.stride &&
        (joined.offset - before.offset) % joined.stride == 0)
        joined.offset = before.offset;
    return joined;
}

// Returns whether that changed anything.
static bool settle(struct inference *inference, value_id value, struct pointing meaning)
{
    hint_each(hint, inference, value) if (hint->is_lasting) meaning =
        pointing_prefer(meaning, inference_read_hint(inference, hint));
    if (!meaning.type || !meaning.type->size)
        meaning = pointing_prefer(meaning, agreed_meaning(inference, value));
    struct pointing before = inference->meanings[value];
    inference->meanings[value] = meaning;
    return before.type != meaning.type || before.offset != meaning.offset ||
           before.stride != meaning.stride || before.is_set != meaning.is_set ||
           before.is_on_stack != meaning.is_on_stack;
}

struct ordered_value {
    uint64_t place; // in the code: a merge comes before the result of the step that follows it
    value_id value;
};

static int compare_places(const void *left, const void *right)
{
    const struct ordered_value *a = left;
    const struct ordered_value *b = right;
    return a->place != b->place ? COMPARE(a->place, b->place) : COMPARE(a->value, b->value);
}

static void propagate(struct inference *inference)
{
    const struct dataflow *flow = inference->flow;
    AUTO_ARRAY struct ordered_value *order = NULL;
    for (value_id id = 1; id < arrlenu(flow->values); id++) {
        const struct value *value = &flow->values[id];
        bool is_result = value->kind == VALUE_RESULT && dataflow_result(flow, value->step) == id;
        if (value->same == id && (is_result || value->kind == VALUE_MERGE))
            arrput(order, ((struct ordered_value){2 * (uint64_t)value->step + is_result, id}));
        else
            settle(inference, id, pointing_unknown(id));
    }
    array_sort(order, compare_places);
    bool has_changed = true;
    for (int pass = 0; has_changed && pass < MOST_PASSES; pass++) {
        has_changed = false;
        array_each (next, order)
            has_changed |= settle(
                inference, next->value,
                next->place % 2 ? result_of(inference, (uint32_t)(next->place / 2), next->value)
                                : merge(inference, next->value));
    }
}

static struct found_use use_at(struct inference *inference, uint32_t step)
{
    const struct step *at = &inference->routine->steps[step];
    const struct access *access = &at->operation.access;
    struct pointing address = address_of(inference, step, 0);
    struct found_use use = {at->address, .source = address.source};
    struct target target;
    bool is_resolved = pointing_resolve(address, &target);
    if (inference->frame_steps[step].is_in_frame &&
        !(is_resolved && (debug_type_has_members(target.object) || address.type->element)))
        return (struct found_use){at->address, USE_STACK};
    if (is_resolved) {
        use.kind = USE_TYPED;
        use.type = target.object;
        use.offset = target.offset;
        use.size = access->size;
    } else if (address.is_on_stack) {
        use.kind = USE_STACK;
    } else if (address.type && !address.type->size) {
        use.kind = USE_UNTYPED;
    } else if (!access->base && !access->index && !access->is_thread_local) {
        use.kind = USE_STATIC;
    }
    return use;
}

struct found_use *data_uses_find(const struct data_sources *sources, const struct routine *routine)
{
    struct debug_info *info = sources->types->catalog.info;
    struct inference inference = {sources, routine};
    uint64_t start = routine->code->address;
    if (!debug_info_function_at(info, start, start, &inference.function) ||
        !(inference.flow = dataflow_new(routine)))
        return NULL;
    debug_info_need_locations(info);
    size_t value_count = arrlenu(inference.flow->values);
    inference.first_hints = ALLOCATE(uint32_t, value_count);
    inference.meanings = ALLOCATE(struct pointing, value_count);
    inference.frame_steps = ALLOCATE(struct frame_step, arrlenu(routine->steps));
    inference_gather_hints(&inference);
    propagate(&inference);

    struct found_use *uses = NULL;
    for (uint32_t step = 0; step < arrlenu(routine->steps); step++)
        if (operation_touches_memory(&routine->steps[step].operation))
            arrput(uses, use_at(&inference, step));
    arrfree(inference.places);
    arrfree(inference.hints);
    free(inference.first_hints);
    free(inference.meanings);
    free(inference.frame_steps);
    dataflow_free(inference.flow);
    return uses;
}
