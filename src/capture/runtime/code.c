#include "capture/runtime/code.h"

#include "capture/runtime/library.h"

enum { LARGEST_GENERATED_FRAME_BYTES = 64 << 10 };

void code_base_init(struct code_base *base)
{
    base->runtime_module.kind = MODULE_FILE;
    base->runtime_module.path = memory_copy_string("[runtime]");
    base->runtime = (struct rule_source){
        &base->runtime_module,
        memory_require(image_from_bytes(base->runtime_module.path, runtime_library_bytes()))};
}

void code_base_deinit(struct code_base *base)
{
    rule_source_deinit(&base->runtime);
    image_destroy(base->runtime.image);
    free(base->runtime_module.path);
    map_deinit(&base->spaces);
}

void code_forget(struct traced_code *code)
{
    address_space_deinit(&code->space);
    map_deinit(&code->frames);
    map_deinit(&code->origins);
}

static const struct mapping *find_mapping(const struct traced_code *code, uint64_t pc)
{
    uint64_t address = pc & ~RUNTIME_INTERRUPTED;
    return address_space_find(&code->space, address - (address == pc));
}

bool code_is_current(const struct traced_code *code, const struct runtime_question *question)
{
    return question->generation <= code->generation &&
           (!question->frame.pc || find_mapping(code, question->frame.pc));
}

struct look {
    uint64_t shared_inode;
    bool is_traced;
    struct event *mappings; // an array: those of code
    char **paths;           // an array, which holds their texts
};

// An event_handler.
static void list_mapping(void *context, const struct event *event)
{
    struct look *look = context;
    look->is_traced |= event->map.is_shared && event->map.inode == look->shared_inode;
    if (event->map.is_data)
        return;
    arrput(look->paths, memory_copy_string(event->text));
    arrput(look->mappings, *event);
    arrlast(look->mappings).text = arrlast(look->paths);
}

static void add_mapping(struct traced_code *code, const struct event *event)
{
    struct mapping mapping = {event->map.start, event->map.start + event->map.size,
                              code->runtime_base, &code->base->runtime};
    const struct mapping *known = address_space_find(&code->space, mapping.start);
    if (known && known->start == mapping.start && known->end == mapping.end &&
        known->source->module->kind != MODULE_ANONYMOUS)
        return;
    if (!image_at(mapping.source->image, mapping.start - mapping.bias).size)
        mapping = catalog_mapping(code->base->stacker->tasks->catalog, event);
    address_space_map(&code->space, mapping);
    jit_see_mapping(code->base->stacker->tasks->jit, event, mapping.source->module, &code->jit);
}

// A process that has locked itself up shows nothing, and keeps what it had. The pid is the
// program's own word, and answers tell where code lies: so a stranger's must show nothing either.
void code_look(struct traced_code *code, uint64_t generation)
{
    struct look look = {code->base->shared_inode};
    if (code->pid)
        procfs_mappings(code->pid, list_mapping, &look);
    if (look.is_traced && generation > code->generation)
        code_forget(code);
    code->generation = MAXIMUM(code->generation, generation);
    for (size_t i = 0; look.is_traced && i < arrlenu(look.mappings); i++)
        add_mapping(code, &look.mappings[i]);
    arrfree(look.mappings);
    array_free_strings(&look.paths);
}

// Whether it keeps a frame pointer is a trait of the code, so the first visit settles it.
static struct unwind_rule judge_generated(const struct traced_code *code, struct unwind_state frame)
{
    struct unwind_rule unknown = {.kind = UNWIND_UNKNOWN};
    uint64_t size = frame.fp - frame.sp;
    if (size > LARGEST_GENERATED_FRAME_BYTES)
        return unknown;
    AUTO_BUFFER struct buffer memory = {0};
    procfs_read_memory(code->pid, frame.sp, size, &memory);
    return memory.size == size && !unwind_holds_return_address(&code->space, buffer_bytes(&memory))
               ? UNWIND_FRAME_POINTER_RULE
               : unknown;
}

static uint64_t space_of(struct code_base *base, const struct rule_source *source)
{
    uint64_t space = map_get(&base->spaces, (uintptr_t)source);
    if (!space)
        map_put(&base->spaces, (uintptr_t)source, space = rule_table_mix(base->spaces.count + 1));
    return space;
}

static struct unwind_rule rule_at(const struct mapping *mapping, uint64_t pc)
{
    uint64_t address = pc & ~RUNTIME_INTERRUPTED;
    return rule_source_get(mapping->source, address - mapping->bias, address == pc);
}

struct unwind_rule code_answer(struct traced_code *code, const struct runtime_question *question,
                               struct runtime_range *range)
{
    uint64_t pc = question->frame.pc;
    const struct mapping *mapping = find_mapping(code, pc);
    *range = (struct runtime_range){0};
    if (!mapping)
        return (struct unwind_rule){.kind = UNWIND_UNKNOWN};
    if (mapping->source->module->kind == MODULE_ANONYMOUS)
        return judge_generated(code, question->frame);
    struct unwind_rule rule = rule_at(mapping, pc);
    uint64_t address = pc & ~RUNTIME_INTERRUPTED;
    *range = (struct runtime_range){mapping->start, mapping->end - mapping->start, mapping->bias,
                                    space_of(code->base, mapping->source)};
    rule_table_put(code->base->table,
                   rule_table_key(range->space, address - mapping->bias, address == pc), rule);
    return rule;
}

static struct code_frame make_frame(struct traced_code *code, uint64_t pc)
{
    const struct mapping *mapping = find_mapping(code, pc);
    // Coroutine libraries and some runtimes end a stack with a null return address.
    if (!mapping)
        return (struct code_frame){.traits = CODE_KNOWN | CODE_HIDDEN | (pc ? 0 : CODE_ROOT)};
    struct unwind_rule rule = rule_at(mapping, pc);
    bool is_generated = mapping->source->module->kind == MODULE_ANONYMOUS;
    uint32_t traits =
        CODE_KNOWN | (is_generated ? CODE_GENERATED | CODE_INFERRED : 0) |
        (rule.is_inferred ? CODE_INFERRED : 0) | (unwind_rule_has_step(rule) ? CODE_HAS_STEP : 0) |
        (rule.kind == UNWIND_ROOT || rule.kind == UNWIND_PLANTED_ROOT ? CODE_ROOT : 0);
    if (mapping->source == &code->base->runtime)
        return (struct code_frame){.traits = traits | CODE_HIDDEN};
    struct stacker *stacker = code->base->stacker;
    bool was_called = !(pc & RUNTIME_INTERRUPTED) && !unwind_rule_is_planted(rule);
    uint64_t address = (pc & ~RUNTIME_INTERRUPTED) - mapping->bias - was_called;
    module_id module = catalog_module_id(stacker->tasks->catalog, mapping->source);
    frame_id frame = stack_builder_frame(&stacker->builder, module, address);
    if (is_generated)
        jit_see_frame(stacker->tasks->jit, code->jit, frame);
    return (struct code_frame){frame, traits};
}

struct code_frame code_frame_of(struct traced_code *code, uint64_t pc)
{
    uint64_t known = map_get(&code->frames, pc);
    if (known)
        return (struct code_frame){(frame_id)known, (uint32_t)(known >> 32)};
    struct code_frame frame = make_frame(code, pc);
    map_put(&code->frames, pc, map_pair(frame.traits, frame.frame));
    return frame;
}

bool code_is_likely_caller(const struct traced_code *code, uint64_t pc)
{
    const struct mapping *mapping = find_mapping(code, pc);
    return mapping && (!mapping->source->image || unwind_rule_is_planted(rule_at(mapping, pc)) ||
                       architecture_follows_call(mapping->source->image, pc - mapping->bias));
}
