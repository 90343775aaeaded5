#include "binary/routine.h"

#include "base/array.h"
#include "base/sort.h"
#include "base/text.h"

void module_code_init(struct module_code *module, const struct names *names, module_id id)
{
    *module = (struct module_code){names};
    array_each (code, names->codes) {
        if (code->module != id || !code->lines)
            continue;
        arrput(module->codes, ((struct placed_code){code->address, code}));
        array_each (label, code->labels)
            if (label->name)
                map_put(&module->labels, label->address, label->name);
    }
    array_sort_by(module->codes, address);
}

void module_code_deinit(struct module_code *module)
{
    arrfree(module->codes);
    map_deinit(&module->labels);
}

const struct code *module_code_find(const struct module_code *module, uint64_t address)
{
    size_t count = array_count_up_to(module->codes, address, address);
    const struct code *code = module->codes && count ? module->codes[count - 1].code : NULL;
    return code && address - code->address < code->size ? code : NULL;
}

const char *module_code_label(const struct module_code *module, uint64_t address)
{
    string_id name = address ? (string_id)map_get(&module->labels, address) : 0;
    return name ? names_text(module->names, name) : NULL;
}

function_id code_owner(const struct names *names, const struct code *code)
{
    location_id at = code->lines[0].location;
    while (names->locations[at].inlined_at)
        at = names->locations[at].inlined_at;
    return names->locations[at].function;
}

static bool is_label_of(const char *label, const char *name)
{
    return text_starts_with(label, name) && strcspn(label, "@") == strlen(name);
}

bool step_calls(const struct step *step, const char *name)
{
    return step->callee && is_label_of(step->callee, name);
}

// The code after such a call belongs to another path, and following it would invent loops.
static bool never_returns(const char *label)
{
    static const char *const names[] = {
        "abort",
        "exit",
        "_exit",
        "longjmp",
        "siglongjmp",
        "__longjmp_chk",
        "pthread_exit",
        "__assert_fail",
        "__stack_chk_fail",
        "__chk_fail",
        "__fortify_fail",
        "__cxa_throw",
        "__cxa_rethrow",
        "_Unwind_Resume",
        "std::terminate",
        "__clang_call_terminate",
    };
    static const char *const prefixes[] = {"std::__throw_", "core::panicking::"};
    for (size_t i = 0; label && i < COUNT_OF(names); i++)
        if (is_label_of(label, names[i]))
            return true;
    for (size_t i = 0; label && i < COUNT_OF(prefixes); i++)
        if (text_starts_with(label, prefixes[i]))
            return true;
    return false;
}

static const char *name_callee(const struct module_code *module, const struct code *code,
                               const struct instruction *instruction)
{
    bool leaves =
        instruction->flow == FLOW_JUMP && instruction->target - code->address >= code->size;
    if (instruction->flow != FLOW_CALL && !leaves)
        return NULL;
    const char *label = module_code_label(module, instruction->target | instruction->memory);
    const struct code *reached = label ? NULL : module_code_find(module, instruction->target);
    if (!reached || reached->address != instruction->target)
        return label;
    const struct names *names = module->names;
    return names_text(names, names->functions[code_owner(names, reached)].name);
}

static struct flow_step flow_of(const struct routine *routine, const struct step *step)
{
    const struct instruction *decoded = &step->operation.instruction;
    bool is_end = decoded->flow == FLOW_CALL && never_returns(step->callee);
    // A jump through a fixed slot is a tail call, not a switch.
    bool is_indirect = decoded->flow == FLOW_JUMP && !decoded->target && !decoded->memory;
    bool is_jump = (decoded->flow == FLOW_JUMP || decoded->flow == FLOW_BRANCH) && decoded->target;
    return (struct flow_step){is_end ? FLOW_TRAP : decoded->flow, decoded->is_padding, is_indirect,
                              is_jump ? routine_step_at(routine, decoded->target) + 1 : 0};
}

void routine_init(struct routine *routine, const struct module_code *module,
                  const struct code *code)
{
    *routine = (struct routine){code};
    size_t line = 0;
    for (size_t offset = 0; offset < code->size;) {
        while (line + 1 < arrlenu(code->lines) && code->lines[line + 1].offset <= offset)
            line++;
        struct step step = {code->address + offset, code->lines[line].location};
        if (!operation_decode((struct bytes){code->bytes + offset, code->size - offset},
                              step.address, &step.operation))
            step.operation = (struct operation){{.size = 1, .flow = FLOW_TRAP}, OPERATION_CONTROL};
        step.callee = name_callee(module, code, &step.operation.instruction);
        arrput(routine->steps, step);
        offset += step.operation.instruction.size;
    }
    array_each (step, routine->steps)
        arrput(routine->flow, flow_of(routine, step));
    struct loops found = loops_find(routine->flow);
    for (size_t i = 0; i < arrlenu(routine->steps); i++)
        routine->steps[i].loop = found.of_step[i];
    routine->loops = found.loops;
    free(found.of_step);
}

void routine_deinit(struct routine *routine)
{
    arrfree(routine->steps);
    arrfree(routine->flow);
    arrfree(routine->loops);
}

uint32_t routine_step_at(const struct routine *routine, uint64_t address)
{
    if (address - routine->code->address >= routine->code->size)
        return NO_STEP;
    return (uint32_t)array_count_up_to(routine->steps, address, address) - 1;
}

bool routine_loop_holds(const struct routine *routine, uint32_t loop, uint32_t step)
{
    uint32_t at = routine->steps[step].loop;
    while (at > loop)
        at = routine->loops[at - 1].parent;
    return at == loop;
}
