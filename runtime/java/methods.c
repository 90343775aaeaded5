#include "methods.h"

#include <stdlib.h>
#include <string.h>

#include "abi/java_agent.h"
#include "dump.h"

struct known_method {
    struct jvmti_method *method;
    struct jvmti_line *lines; // the JVM's memory
    int32_t line_count;
};

struct description {
    jvmti *tool;
    struct block known;   // of struct known_method
    struct block methods; // the same, as the record has them
    struct block scopes;
    struct jitdump_scope open[JITDUMP_MOST_SCOPE_DEPTH]; // the latest of each depth
    uint32_t open_count;
};

static void release(jvmti *tool, void *memory)
{
    if (memory)
        (*tool)->deallocate(tool, memory);
}

// The JVM does not sort the lines. A method's entry has a bytecode below 0.
static uint32_t find_line(const struct known_method *known, int32_t bytecode)
{
    const struct jvmti_line *best = NULL;
    for (int32_t i = 0; i < known->line_count; i++) {
        const struct jvmti_line *line = &known->lines[i];
        if (line->bytecode <= (bytecode < 0 ? 0 : bytecode) &&
            (!best || line->bytecode > best->bytecode))
            best = line;
    }
    return best ? (uint32_t)best->line : 0;
}

// A class "Ldemo/Solver;" in "Solver.java" has the file "demo/Solver.java".
static void append_names(jvmti *tool, struct jvmti_method *method, struct block *out)
{
    struct jvmti_class *type;
    char *class_name = NULL, *file = NULL, *name = NULL, *descriptor = NULL;
    if ((*tool)->get_method_class(tool, method, &type) == 0) {
        (*tool)->get_class_signature(tool, type, &class_name, NULL);
        (*tool)->get_source_file(tool, type, &file);
        (*tool)->get_method_name(tool, method, &name, &descriptor, NULL);
    }
    if (class_name && name && descriptor) {
        block_append_text(out, class_name);
        block_append_text(out, ".");
        block_append_text(out, name);
        block_append_text(out, descriptor);
    } else {
        block_append_text(out, "[unloaded Java method]");
    }
    block_append(out, "", 1);
    const char *slash = class_name && file ? strrchr(class_name, '/') : NULL;
    if (slash)
        block_append(out, class_name + 1, (size_t)(slash - class_name));
    block_append_text(out, file ? file : "");
    block_append(out, "", 1);
    release(tool, class_name);
    release(tool, file);
    release(tool, name);
    release(tool, descriptor);
}

static uint32_t count_methods(const struct description *description)
{
    return (uint32_t)(description->known.size / sizeof(struct known_method));
}

static struct known_method *known_at(const struct description *description, uint32_t index)
{
    return (struct known_method *)description->known.data + index;
}

// Its index, which is count_methods() if memory is short.
static uint32_t find_method(struct description *description, struct jvmti_method *method)
{
    jvmti *tool = description->tool;
    uint32_t count = count_methods(description);
    for (uint32_t i = count; i-- > 0;)
        if (known_at(description, i)->method == method)
            return i;
    block_append(&description->known, &(struct known_method){method}, sizeof(struct known_method));
    if (description->known.has_failed)
        return count;
    struct known_method *known = known_at(description, count);
    if ((*tool)->get_lines(tool, method, &known->line_count, &known->lines) != 0)
        *known = (struct known_method){method};
    uint32_t first_line = find_line(known, 0);
    block_append(&description->methods, &first_line, sizeof first_line);
    append_names(tool, method, &description->methods);
    return count;
}

static void open_scope(struct description *description, struct jitdump_scope scope)
{
    description->open[scope.depth] = scope;
    description->open_count = scope.depth + 1;
    block_append(&description->scopes, &scope, sizeof scope);
}

// Only what differs from the place before is written.
static void add_place(struct description *description, uint32_t offset,
                      const struct jvmti_place *place)
{
    uint32_t count = (uint32_t)place->depth;
    for (uint32_t depth = 0; depth < count && depth < JITDUMP_MOST_SCOPE_DEPTH; depth++) {
        uint32_t method = find_method(description, place->methods[count - 1 - depth]);
        if (method == count_methods(description))
            return;
        uint32_t line =
            find_line(known_at(description, method), place->bytecodes[count - 1 - depth]);
        const struct jitdump_scope *old = &description->open[depth];
        if (depth >= description->open_count || old->method != method || old->line != line ||
            (depth + 1 == count && count < description->open_count))
            open_scope(description, (struct jitdump_scope){offset, depth, method, line});
    }
}

// Code that the JVM says nothing of belongs to the method itself, and to no line.
static void add_places(struct description *description, const struct compiled_method *compiled)
{
    const struct jvmti_info *info = compiled->info;
    while (info && info->kind != JVMTI_INFO_INLINING)
        info = info->next;
    uint32_t offset = 0;
    open_scope(description, (struct jitdump_scope){0});
    for (int32_t i = 0; info && i < info->place_count; i++) {
        const struct jvmti_place *place = &info->places[i];
        ptrdiff_t end = place->end - compiled->start;
        if (end <= (ptrdiff_t)offset || end > compiled->size || place->depth < 1)
            continue;
        add_place(description, compiled->is_detailed ? offset : (uint32_t)end - 1, place);
        offset = (uint32_t)end;
        if (!compiled->is_detailed)
            open_scope(description, (struct jitdump_scope){offset});
    }
    open_scope(description, (struct jitdump_scope){offset});
}

static void write_records(const struct description *description,
                          const struct compiled_method *compiled)
{
    struct dump_code code = {description->methods.data + sizeof(uint32_t), compiled->start,
                             (size_t)compiled->size, .has_bytes = true};
    uint64_t start = (uintptr_t)compiled->start;
    uint32_t count = count_methods(description);
    block_append(&code.scopes, &start, sizeof start);
    block_append(&code.scopes, &count, sizeof count);
    block_append(&code.scopes, description->methods.data, description->methods.size);
    block_append(&code.scopes, description->scopes.data, description->scopes.size);
    code.scopes.has_failed |= description->known.has_failed || description->scopes.has_failed;
    dump_add(&code);
    free(code.scopes.data);
}

void methods_dump(jvmti *tool, const struct compiled_method *compiled)
{
    struct description description = {tool};
    find_method(&description, compiled->method);
    add_places(&description, compiled);
    if (description.methods.size && !description.methods.has_failed)
        write_records(&description, compiled);
    for (uint32_t i = 0; i < count_methods(&description); i++)
        release(tool, known_at(&description, i)->lines);
    free(description.known.data);
    free(description.methods.data);
    free(description.scopes.data);
}
