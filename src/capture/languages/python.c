// CPython. From 3.12 on it can call each function through a trampoline of its own, and lists those
// in a perf map.
#include "base/array.h"
#include "base/text.h"
#include "binary/exports.h"
#include "capture/languages/language.h"
#include "capture/procfs.h"
#include "unwind/python_trampolines.h"

#define VARIABLE "PYTHONPERFSUPPORT"

enum { FIRST_MINOR_WITH_TRAMPOLINES = 12 };

struct python {
    struct generated_rules rules;
    const struct address_space *space;
    struct trampoline_layout layout;
    struct map arenas; // the starts of the mappings that hold them
    bool is_users_map; // the user asked for trampolines too
};

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

// With trampolines, a Python that is told to use its JIT warns, and does not.
static struct language_setting choose_setting(UNUSED char *const *command)
{
    const char *jit = getenv("PYTHON_JIT");
    bool wants_jit = jit && *jit && strcmp(jit, "0") != 0;
    if (is_set(VARIABLE) || is_set("PYTHON_PERF_JIT_SUPPORT") || wants_jit)
        return (struct language_setting){0};
    return (struct language_setting){VARIABLE, memory_copy_string("1")};
}

// Py_Version, which 3.11 added, holds a byte each for major, minor and micro, and one for the rest.
static char *read_version(const struct module *module, const struct image *image)
{
    uint64_t address = exports_find(image, "Py_Version");
    struct reader reader = reader_of(image_at(image, address));
    uint32_t number = address ? reader_u32(&reader) : 0;
    if (number)
        return memory_format("%u.%u.%u", number >> 24, number >> 16 & 0xff, number >> 8 & 0xff);
    const char *name = strstr(module_name(module), "python");
    name = name ? name + strlen("python") : "";
    size_t length = strspn(name, "0123456789.");
    length -= length && name[length - 1] == '.';
    return length > 1 ? memory_copy_text(name, length) : NULL;
}

static bool recognize(const struct module *module, const struct image *image, char **version)
{
    if (!exports_find(image, "PyEval_EvalCode"))
        return false;
    *version = read_version(module, image);
    return true;
}

static bool is_too_old(const char *version)
{
    return !version || text_starts_with(version, "2.") ||
           (text_starts_with(version, "3.") &&
            strtol(version + strlen("3."), NULL, 10) < FIRST_MINOR_WITH_TRAMPOLINES);
}

// The kernel joins neighbouring arenas into one mapping.
static bool find_rule(struct generated_rules *rules, uint64_t pc, bool is_return_address,
                      struct unwind_rule *rule)
{
    struct python *python = CONTAINER_OF(rules, struct python, rules);
    const struct mapping *mapping = address_space_find(python->space, pc);
    if (!mapping || !map_get(&python->arenas, mapping->start))
        return false;
    *rule = trampolines_rule(python->layout, (pc - mapping->start) % TRAMPOLINE_ARENA_BYTES,
                             is_return_address);
    return true;
}

// For a process that is gone, or may not be read.
static struct trampoline_layout assume_layout(const struct language_process *process)
{
    const struct python *python = process->state;
    if (python->layout.form || !process->setting)
        return python->layout;
    array_each (mapping, python->space->mappings)
        if (mapping->source->image && strcmp(mapping->source->module->path, process->module) == 0)
            return trampolines_read_image(mapping->source->image);
    return python->layout;
}

static void examine(struct language_process *process, const struct mapping *mapping)
{
    struct python *python = process->state;
    if (!mapping)
        return;
    map_take(&python->arenas, mapping->start);
    if (mapping->source->module->kind != MODULE_ANONYMOUS ||
        (mapping->end - mapping->start) % TRAMPOLINE_ARENA_BYTES)
        return;
    AUTO_BUFFER struct buffer code = {0};
    procfs_read_memory(process->home.pid, mapping->start, TRAMPOLINE_PROBE_BYTES, &code);
    struct trampoline_layout layout =
        code.size ? trampolines_read_arena(buffer_bytes(&code)) : assume_layout(process);
    if (!layout.form)
        return;
    python->layout = layout;
    map_put(&python->arenas, mapping->start, true);
    if (!process->program.space->generated)
        process->program.space->generated = &python->rules;
    if (process->setting && !python->is_users_map)
        language_note_setting(process);
}

// Its options come before the name of a script, which may start alike.
static bool has_perf_option(const struct language_process *process)
{
    bool is_gone;
    AUTO_FREE char *rest = language_find_word(process->home.pid, "cmdline", "perf", &is_gone);
    for (char *const *word = process->command; is_gone && word && *word; word++)
        if (strcmp(*word, "perf") == 0 || strstr(*word, "-X perf"))
            return true;
    return (rest && !*rest) || language_has_argument(process, "-Xperf");
}

static void begin(struct language_process *process)
{
    if (is_too_old(process->version)) {
        language_note(process, "old", NULL);
        return;
    }
    struct python *python = process->state = ALLOCATE(struct python, 1);
    *python = (struct python){{find_rule, .is_lasting = true},
                              process->program.space,
                              .is_users_map = has_perf_option(process)};
    array_each (mapping, python->space->mappings)
        examine(process, mapping);
}

static void see_mapping(struct language_process *process, const struct event *event)
{
    if (process->state)
        examine(process, address_space_find(process->program.space, event->map.start));
}

static void end(struct language_process *process)
{
    const struct python *python = process->state;
    if (python && !python->layout.form)
        language_note(process, process->setting ? "ignored" : "unset", NULL);
}

static void clean(struct language_process *process)
{
    struct python *python = process->state;
    if (!python)
        return;
    if (process->setting && !python->is_users_map)
        language_remove_map(process);
    map_deinit(&python->arenas);
    free(python);
}

const struct language language_python = {
    .name = "Python",
    .choose_setting = choose_setting,
    .recognize = recognize,
    .begin = begin,
    .see_mapping = see_mapping,
    .end = end,
    .clean = clean,
};
