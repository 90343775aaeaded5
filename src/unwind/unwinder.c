#include "unwind/unwinder.h"

#include "base/array.h"

enum {
    MAX_FRAMES = 16384,
    LARGEST_SIGNAL_FRAME_BYTES = 16 << 10,
    LARGEST_GENERATED_FRAME_BYTES = 1 << 20
};

struct walk {
    struct cfi_machine machine;
    struct register_roles roles;
    struct bytes stack;
    uint64_t stack_address;
    const struct stack_capture *capture;
    uint64_t *missing_address;
    struct reader walked; // what is left of those frames

    struct unwind_state state;
    bool is_return_address;
    bool has_changed_stack;
    // Nearly all stacks need only `state`. The others are walked again, tracking every register.
    bool tracks_all;
    uint64_t values[CFI_REGISTER_COUNT];
    uint32_t known; // a bit for each of `values`
};

static inline bool read_stack(const struct walk *walk, uint64_t address, size_t size,
                              uint64_t *word)
{
    struct bytes stack = walk->stack;
    uint64_t offset = address - walk->stack_address;
    if (offset >= stack.size) {
        stack = walk->capture->outer;
        offset = address - walk->capture->outer_address;
    }
    if (offset >= stack.size || size > stack.size - offset) {
        *walk->missing_address = address;
        return false;
    }
    *word = 0;
    memcpy(word, stack.data + offset, size);
    return true;
}

static bool read_step_word(const void *walk, uint64_t address, uint64_t *word)
{
    return read_stack(walk, address, sizeof *word, word);
}

static bool read_machine_word(const struct cfi_machine *machine, uint64_t address, uint64_t *word)
{
    return read_stack(CONTAINER_OF(machine, struct walk, machine), address, machine->word_size,
                      word);
}

static bool read_register(const struct cfi_machine *machine, uint64_t number, uint64_t *value)
{
    const struct walk *walk = CONTAINER_OF(machine, struct walk, machine);
    if (number >= CFI_REGISTER_COUNT || !(walk->known >> number & 1))
        return false;
    *value = walk->values[number];
    return true;
}

// The caller's value of register `number`. `cfa` is NULL while the CFA itself is being found.
static bool recover(const struct walk *walk, const struct cfi_place *place, uint32_t number,
                    const uint64_t *cfa, uint64_t *value)
{
    const struct cfi_machine *machine = &walk->machine;
    *value = cfa ? *cfa + (uint64_t)place->offset : 0;
    switch (place->kind) {
    case CFI_SAME:
        return read_register(machine, number, value);
    case CFI_AT_OFFSET:
        // A slot below the stack pointer belongs to a register that an epilogue has popped.
        return *value < walk->state.sp ? read_register(machine, number, value)
                                       : read_machine_word(machine, *value, value);
    case CFI_IS_OFFSET:
        return true;
    case CFI_IN_REGISTER:
        if (!read_register(machine, place->number, value))
            return false;
        *value += (uint64_t)place->offset;
        return true;
    case CFI_AT_EXPRESSION:
        return cfi_evaluate(place->expression, machine, cfa, value) &&
               read_machine_word(machine, *value, value);
    case CFI_IS_EXPRESSION:
        return cfi_evaluate(place->expression, machine, cfa, value);
    default:
        return false;
    }
}

static bool step_by_row(struct walk *walk, const struct cfi_entry *entry, const struct cfi_row *row)
{
    uint64_t cfa;
    if (!recover(walk, &row->cfa, 0, NULL, &cfa))
        return false;
    uint64_t values[CFI_REGISTER_COUNT];
    uint32_t known = 0;
    for (uint32_t i = 0; i < CFI_REGISTER_COUNT; i++)
        known |= (uint32_t)recover(walk, &row->registers[i], i, &cfa, &values[i]) << i;
    if (row->registers[walk->roles.sp].kind == CFI_SAME)
        values[walk->roles.sp] = cfa;
    struct unwind_state caller = {values[entry->return_register], values[walk->roles.sp],
                                  values[walk->roles.fp]};
    bool is_progress = caller.sp > walk->state.sp || caller.pc != walk->state.pc;
    memcpy(walk->values, values, sizeof values);
    walk->known = known;
    walk->state = caller;
    return (known >> entry->return_register & 1) && is_progress;
}

static bool step(struct walk *walk, struct rule_source *source, uint64_t address,
                 struct unwind_rule rule)
{
    struct cfi_entry entry;
    struct cfi_row row;
    if (walk->tracks_all && rule_source_row(source, address, &entry, &row)) {
        walk->is_return_address = !entry.is_signal_frame;
        return step_by_row(walk, &entry, &row);
    }
    walk->is_return_address = unwind_rule_returns(rule);
    if (walk->machine.word_size != 8 || !unwind_step(rule, read_step_word, walk, &walk->state))
        return false;
    walk->values[walk->roles.sp] = walk->state.sp;
    walk->values[walk->roles.fp] = walk->state.fp;
    walk->known = 1U << walk->roles.sp | 1U << walk->roles.fp;
    return true;
}

bool unwind_holds_return_address(const struct address_space *space, struct bytes words)
{
    for (struct reader reader = reader_of(words); reader.left >= sizeof(uint64_t);) {
        uint64_t word = reader_u64(&reader);
        const struct mapping *mapping = address_space_find(space, word);
        if (mapping && mapping->source->image &&
            architecture_follows_call(mapping->source->image, word - mapping->bias))
            return true;
    }
    return false;
}

static bool may_lack_frame(const struct walk *walk, const struct address_space *space)
{
    struct unwind_state state = walk->state;
    return state.fp > state.sp &&
           unwind_holds_return_address(
               space,
               bytes_slice(walk->stack, state.sp - walk->stack_address, state.fp - state.sp));
}

static struct unwind_rule find_generated_rule(const struct walk *walk,
                                              const struct address_space *space,
                                              struct unwound_stack *result)
{
    struct unwind_rule rule;
    struct generated_rules *known = space->generated;
    if (!known || !known->find(known, walk->state.pc, walk->is_return_address, &rule)) {
        bool is_usable = !may_lack_frame(walk, space);
        rule = is_usable ? UNWIND_FRAME_POINTER_RULE : (struct unwind_rule){UNWIND_UNKNOWN};
        result->is_unverified |= is_usable;
    }
    // Some stubs use the frame pointer for other things.
    if (rule.kind == UNWIND_FROM_FP &&
        walk->state.fp - walk->state.sp > LARGEST_GENERATED_FRAME_BYTES)
        rule.kind = UNWIND_UNKNOWN;
    rule.is_inferred = true;
    return rule;
}

// False unless the runtime has one that holds for as long as the mapping.
static bool find_lasting_rule(const struct walk *walk, const struct address_space *space,
                              struct unwind_rule *rule)
{
    struct generated_rules *known = space->generated;
    return known && known->is_lasting &&
           known->find(known, walk->state.pc, walk->is_return_address, rule);
}

static enum unwind_end explain_failed_step(const struct walk *walk,
                                           const struct unwound_stack *result)
{
    if (!result->missing_address || result->is_unverified)
        return UNWIND_STUCK;
    if (walk->has_changed_stack)
        return UNWIND_OTHER_STACK;
    return result->missing_address >= walk->stack_address ? UNWIND_LEFT_COPY : UNWIND_STUCK;
}

// Takes the step that was taken already, unless that was by the rule of code that is gone.
static bool follow_walked(struct walk *walk, const struct stack_capture *capture,
                          struct unwind_rule rule)
{
    if (reader_u64(&walk->walked) != walked_frame(walk->state.pc, rule))
        return false;
    struct reader next = walk->walked;
    walk->is_return_address = unwind_rule_returns(rule);
    walk->state = capture->rest;
    walk->state.pc = next.left ? walked_pc(reader_u64(&next)) : capture->rest.pc;
    walk->values[walk->roles.sp] = walk->state.sp;
    walk->values[walk->roles.fp] = walk->state.fp;
    walk->known = 1U << walk->roles.sp | 1U << walk->roles.fp;
    return true;
}

static void teach(const struct walk *walk, const struct stack_capture *capture,
                  struct unwind_rule rule)
{
    if (capture->table && walk->machine.word_size == 8 && rule.kind != UNWIND_ALL_REGISTERS)
        rule_table_put(capture->table,
                       rule_table_key(capture->space, walk->state.pc, walk->is_return_address),
                       rule);
}

static enum unwind_end walk_frames(struct walk *walk, const struct address_space *space,
                                   const struct stack_capture *capture,
                                   struct unwound_stack *result)
{
    const struct mapping *mapping = NULL;
    bool is_certain = true; // the last step came from unwind data
    // Only a walk in circles has more frames than its stack has words.
    size_t most_frames = MAX_FRAMES + (capture->memory.size + capture->outer.size) / 8;
    while (arrlenu(result->frames) < most_frames) {
        uint64_t pc = walk->state.pc;
        if (!mapping || pc - mapping->start >= mapping->end - mapping->start)
            mapping = address_space_find(space, pc - walk->is_return_address);
        if (!mapping)
            return UNWIND_UNMAPPED;
        struct rule_source *source = mapping->source;
        pc -= mapping->bias;
        struct unwind_rule rule = rule_source_get(source, pc, walk->is_return_address);
        bool was_called = walk->is_return_address && !unwind_rule_is_planted(rule);
        if (!is_certain && was_called && source->image &&
            !architecture_follows_call(source->image, pc))
            return UNWIND_STUCK;
        arrput(result->frames, ((struct unwound_frame){source, pc - was_called}));
        // Other generated code must be checked against the stack each time.
        bool is_generated = source->module->kind == MODULE_ANONYMOUS;
        bool is_lasting = !is_generated || find_lasting_rule(walk, space, &rule);
        if (is_lasting)
            teach(walk, capture, rule);
        result->is_unverified |= is_generated && is_lasting && rule.is_inferred;

        if (rule.kind == UNWIND_ROOT || rule.kind == UNWIND_PLANTED_ROOT)
            return UNWIND_REACHED_ROOT;
        if (rule.kind == UNWIND_JUMPING)
            return UNWIND_MID_JUMP;
        if (rule.kind == UNWIND_SWITCHED)
            return UNWIND_OTHER_STACK;
        if (rule.is_inferred && arrlenu(result->frames) == 1 && source->image &&
            architecture_is_new_thread(source->image, pc, &capture->registers))
            return UNWIND_REACHED_ROOT;
        if (rule.kind == UNWIND_ALL_REGISTERS && !walk->tracks_all) {
            walk->tracks_all = true;
            return UNWIND_STUCK;
        }
        if (!is_lasting)
            rule = find_generated_rule(walk, space, result);
        is_certain = !rule.is_inferred;
        result->missing_address = 0;
        walk->has_changed_stack |= rule.kind == UNWIND_ACROSS_FP;
        uint64_t callee_sp = walk->state.sp;
        if (walk->walked.left ? !follow_walked(walk, capture, rule)
                              : !step(walk, source, pc - was_called, rule))
            return explain_failed_step(walk, result);
        walk->has_changed_stack |=
            walk->state.sp < callee_sp ||
            (!walk->is_return_address && walk->state.sp - callee_sp > LARGEST_SIGNAL_FRAME_BYTES);
        // Coroutine libraries and some runtimes end a stack with a null return address.
        if (walk->state.pc == 0 && is_certain && walk->is_return_address)
            return UNWIND_REACHED_ROOT;
        walk->values[walk->roles.pc] = walk->state.pc;
        walk->known |= 1U << walk->roles.pc;
    }
    return UNWIND_STUCK;
}

uint64_t stack_capture_start(const struct stack_capture *capture)
{
    const struct registers *registers = &capture->registers;
    return capture->walked.size ? capture->rest.sp
                                : registers->values[architecture_roles(registers->word_size).sp];
}

void unwind_stack(const struct address_space *space, const struct stack_capture *capture,
                  struct unwound_stack *result)
{
    const struct registers *registers = &capture->registers;
    struct register_roles roles = architecture_roles(registers->word_size);
    const uint64_t *values = registers->values;
    for (bool tracks_all = registers->word_size != 8;; tracks_all = true) {
        struct walk walk = {
            .machine = {registers->word_size, read_register, read_machine_word},
            .roles = roles,
            .stack = capture->memory,
            .stack_address = stack_capture_start(capture),
            .capture = capture,
            .walked = reader_of(capture->walked),
            .missing_address = &result->missing_address,
            .state = {values[roles.pc], stack_capture_start(capture), values[roles.fp]},
            .tracks_all = tracks_all,
            .known = (1U << CFI_REGISTER_COUNT) - 1,
        };
        memcpy(walk.values, values, sizeof walk.values);
        array_clear(result->frames);
        result->is_unverified = false;
        result->end = walk_frames(&walk, space, capture, result);
        if (walk.tracks_all == tracks_all)
            return;
    }
}
