// What variables say of the values of a routine, and of its stack frame.
#include "binary/data_uses_state.h"

enum { MOST_VISITS = 20000000, MOST_HINTS_OF_VALUE = 64, WORD_BYTES = 8 };

static struct pointing variable_at(struct inference *inference, Dwarf_Die variable, int64_t offset)
{
    return (struct pointing){debug_type_of(inference->sources->types, &variable), offset,
                             .is_set = true, .source.name = dwarf_diename(&variable)};
}

struct pointing inference_follow(struct inference *inference, struct pointing address)
{
    struct target target;
    if (!pointing_resolve(address, &target) || !target.pointer)
        return (struct pointing){0};
    return (struct pointing){debug_type_pointee(inference->sources->types, target.pointer),
                             .is_set = true, .source = target.source};
}

struct pointing inference_global_at(struct inference *inference, uint64_t address)
{
    struct debug_catalog *catalog = &inference->sources->types->catalog;
    Dwarf_Die variable;
    uint64_t start;
    if (debug_catalog_global(catalog, &inference->function, address, &variable, &start)) {
        struct pointing found = variable_at(inference, variable, (int64_t)(address - start));
        if (address - start < MAXIMUM(found.type->size, 1U))
            return found;
    }
    const struct symbol_table *symbols = inference->sources->symbols;
    const struct symbol *symbol = symbols ? symbols_find(symbols, address) : NULL;
    if (symbol && address - symbol->address < LAYOUT_MAX_BYTES &&
        debug_catalog_external(catalog, symbol->name, &variable))
        return variable_at(inference, variable, (int64_t)(address - symbol->address));
    return (struct pointing){0};
}

// Types are read only now, as most variables are never asked about.
struct pointing inference_read_hint(struct inference *inference, struct hint *hint)
{
    if (hint->is_read)
        return hint->pointing;
    hint->is_read = true;
    const struct variable_place *place = hint->place;
    struct pointing pointing =
        variable_at(inference, place->variable, (int64_t)place->piece_offset);
    if (place->relation == VARIABLE_IS_IT) {
        const char *name = pointing.source.name;
        pointing = inference_follow(inference, pointing);
        pointing.source = (struct pointer_source){name};
    } else if (place->piece_size ||
               (place->relation == VARIABLE_IS_POINTED_TO) != hint->is_reloaded) {
        pointing.type = NULL;
    }
    pointing.offset -= hint->is_reloaded ? 0 : place->offset;
    // These names are the compiler's and the library's.
    if (pointing.source.name && pointing.source.name[0] == '_' && pointing.source.name[1] == '_')
        pointing.source.name = NULL;
    return hint->pointing = pointing;
}

static void add_hint(struct inference *inference, value_id value, struct hint hint)
{
    uint32_t *first = &inference->first_hints[value];
    int count = 0;
    for (uint32_t row = *first; row; row = inference->hints[row - 1].next, count++)
        if (inference->hints[row - 1].place == hint.place || count == MOST_HINTS_OF_VALUE)
            return;
    if (!value)
        return;
    hint.next = *first;
    hint.is_lasting |= hint.place->is_parameter;
    arrput(inference->hints, hint);
    *first = (uint32_t)arrlenu(inference->hints);
}

// The first step at or after an address.
static uint32_t step_from(const struct routine *routine, uint64_t address)
{
    return address ? (uint32_t)array_count_up_to(routine->steps, address, address - 1) : 0;
}

static void hint_register(struct inference *inference, const struct variable_place *place,
                          uint32_t first, uint32_t end)
{
    const struct routine *routine = inference->routine;
    if (first && first < arrlenu(routine->steps) && routine->flow[first - 1].flow <= FLOW_CALL &&
        routine->steps[first].address == place->start &&
        routine->steps[first - 1].operation.destination == place->base) {
        // A copy may be a cast, which holds only on its own path.
        value_id value = dataflow_result(inference->flow, first - 1);
        add_hint(inference, value,
                 (struct hint){place,
                               .is_lasting = dataflow_maker(inference->flow, value) == first - 1});
    }
    for (uint32_t step = first; step < end; step++)
        add_hint(inference, dataflow_operand(inference->flow, step, place->base),
                 (struct hint){place});
}

// A step's access to the stack frame.
struct frame_access {
    uint64_t step;
    bool has_frame_offset;
    int64_t frame_offset; // from the canonical frame address
};

static struct frame_access *list_frame_accesses(struct inference *inference)
{
    const struct routine *routine = inference->routine;
    struct cfi_entry entry;
    bool has_entry = cfi_find(inference->sources->cfi, routine->code->address, &entry);
    size_t work = 0;
    struct frame_access *accesses = NULL;
    for (uint32_t i = 0; i < arrlenu(routine->steps); i++) {
        const struct access *access = &routine->steps[i].operation.access;
        if (access->base != register_stack_pointer && access->base != register_frame_pointer)
            continue;
        struct cfi_row row;
        bool is_from_frame = has_entry && (work += entry.instructions.size) < MOST_VISITS &&
                             cfi_row_at(&entry, routine->steps[i].address, &row) &&
                             row.cfa.kind == CFI_IN_REGISTER &&
                             row.cfa.offset == (int32_t)row.cfa.offset &&
                             register_of_dwarf(row.cfa.number) == access->base;
        if (!is_from_frame && access->base != register_stack_pointer &&
            !dataflow_is_slot(inference->flow, i))
            continue;
        inference->frame_steps[i].is_in_frame = true;
        arrput(accesses,
               ((struct frame_access){i, is_from_frame,
                                      is_from_frame ? access->displacement - row.cfa.offset : 0}));
    }
    return accesses;
}

static void hint_frame(struct inference *inference, const struct variable_place *place,
                       const struct frame_access *access)
{
    uint32_t step = (uint32_t)access->step;
    const struct operation *operation = &inference->routine->steps[step].operation;
    bool is_from_frame = place->base == REGISTER_OF_FRAME;
    if (is_from_frame ? !access->has_frame_offset : place->base != operation->access.base)
        return;
    int64_t offset =
        (is_from_frame ? access->frame_offset : operation->access.displacement) - place->offset;
    if (offset < 0 || place->relation == VARIABLE_IS_IT)
        return;
    bool moves_word = operation->kind == OPERATION_MOVE && operation->access.size == WORD_BYTES &&
                      operation->access.reads;
    if (place->relation == VARIABLE_IS_POINTED_TO) {
        if (!offset && moves_word)
            add_hint(inference, dataflow_result(inference->flow, step),
                     (struct hint){place, .is_lasting = true, .is_reloaded = true});
        return;
    }
    struct pointing *known = &inference->frame_steps[step].variable;
    struct pointing variable =
        variable_at(inference, place->variable, offset + (int64_t)place->piece_offset);
    uint64_t size = place->piece_size ? place->piece_size : MAXIMUM(variable.type->size, 1U);
    if ((uint64_t)offset >= size)
        return;
    // Variables whose lives do not overlap may share their place, and the inner one is alive.
    if (!known->type || !pointing_encloses(*known, variable))
        *known = variable;
    if (!moves_word)
        return;
    struct hint hint = {place, .is_read = true, .pointing = inference_follow(inference, variable)};
    if (hint.pointing.type)
        add_hint(inference, dataflow_result(inference->flow, step), hint);
}

void inference_gather_hints(struct inference *inference)
{
    const struct routine *routine = inference->routine;
    const struct code *code = routine->code;
    inference->places =
        debug_variables_list(&inference->function, code->address, code->address + code->size);
    AUTO_ARRAY struct frame_access *accesses = list_frame_accesses(inference);
    size_t visits = 0;
    array_each (place, inference->places) {
        uint32_t first = step_from(routine, place->start);
        uint32_t end = step_from(routine, place->end);
        if ((visits += end - first) > MOST_VISITS)
            return;
        if (place->base != REGISTER_OF_FRAME && place->base != register_stack_pointer)
            hint_register(inference, place, first, end);
        for (size_t i = first ? array_count_up_to(accesses, step, first - 1) : 0;
             i < arrlenu(accesses) && accesses[i].step < end; i++)
            hint_frame(inference, place, &accesses[i]);
    }
}
