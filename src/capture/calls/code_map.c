#include "capture/calls/code_map.h"

#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "capture/procfs.h"

struct search {
    char executable_path[PATH_MAX];
    struct code_map *code_map;
};

// An event_handler.
static void list_mapping(void *context, const struct event *event)
{
    struct search *search = context;
    if (event->map.is_data)
        return;
    struct mapping mapping = catalog_mapping(search->code_map->catalog, event);
    enum module_kind kind = mapping.source->module->kind;
    struct mapping **libraries = &search->code_map->libraries;
    struct mapping *known = NULL;
    array_each (library, *libraries)
        known = library->source == mapping.source ? library : known;
    if (strcmp(event->text, search->executable_path) == 0)
        known = &search->code_map->executable;
    // A program may map a part of its code a second time, as V8 does.
    if (known && mapping.end - mapping.start > known->end - known->start)
        *known = mapping;
    else if (kind == MODULE_VDSO)
        search->code_map->vdso = mapping;
    else if (!known && event->text[0] == '/' && kind != MODULE_ANONYMOUS)
        arrput(*libraries, mapping);
}

void code_map_init(struct code_map *code_map, struct catalog *catalog, uint32_t pid)
{
    *code_map = (struct code_map){catalog};
    struct search search = {"", code_map};
    // A main thread that has exited has no executable, while the other threads still do.
    AUTO_ARRAY uint32_t *tids = procfs_threads(pid);
    array_each (tid, tids) {
        AUTO_FREE char *link = memory_format("/proc/%u/exe", *tid);
        if (readlink(link, search.executable_path, sizeof search.executable_path - 1) > 0) {
            procfs_mappings(pid, list_mapping, &search);
            return;
        }
    }
}

void code_map_deinit(struct code_map *code_map)
{
    arrfree(code_map->libraries);
}

static void offer(struct catalog *catalog, const struct mapping *code, uint64_t address,
                  struct tracee *tracee)
{
    if (address <= code->start || address >= code->end || !tracee_place_stub(tracee, address))
        return;
    struct catalog_stub stub = {code->source, address - code->bias, system_call_stub().size};
    if (!catalog_is_stub(catalog, stub.source, stub.address))
        arrput(catalog->stubs, stub);
}

void code_map_place_stub(const struct code_map *code_map, struct tracee *tracee)
{
    const struct mapping *code = &code_map->executable;
    const struct image *image = code->source ? code->source->image : NULL;
    uint64_t end = 0;
    for (size_t i = 0; image && i < arrlenu(image->segments); i++)
        if (image->segments[i].is_code)
            end = image->segments[i].address + image->segments[i].file_size + code->bias;
    offer(code_map->catalog, code, end, tracee);
    code = &code_map->vdso;
    if (code->source && code->source->image)
        offer(code_map->catalog, code, code->start + code->source->image->size, tracee);
}

bool code_map_is_named(const struct module *module, const char *name)
{
    const char *file = module_name(module);
    if (strcmp(module->path, name) == 0 || strcmp(file, name) == 0)
        return true;
    // All that may be left out is ".so", and a version on either side of it.
    const char *rest = text_starts_with(file, name) ? file + strlen(name) : NULL;
    const char *suffix = strstr(file, ".so");
    return rest && suffix &&
           (rest > suffix ? *rest == '.' : rest + strspn(rest, "0123456789.-") > suffix);
}
