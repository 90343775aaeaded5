#include "capture/variable.h"

#include "base/array.h"
#include "base/suggest.h"
#include "binary/debug_file.h"
#include "binary/symbols.h"
#include "capture/procfs.h"
#include "capture/roots.h"
#include "symbolize/demangle.h"

struct search {
    const char *name;
    char *const *debug_folders;
    struct root *root;
    struct root_set *roots; // of that alone
    struct variable found;
    bool is_ambiguous;
    char *nearest;
};

// A symbol may carry a version, as in "stdout@GLIBC_2.2.5".
static char *plain_name(const char *symbol)
{
    struct demangled demangled = demangle(symbol);
    char *name = memory_copy_text(demangled.name, strcspn(demangled.name, "@"));
    demangled_deinit(&demangled);
    return name;
}

static void offer(struct search *search, const char *name)
{
    struct suggestion suggestion = {.typed = search->name};
    if (search->nearest)
        suggestion_offer(&suggestion, search->nearest);
    suggestion_offer(&suggestion, name);
    if (suggestion.best == name)
        memory_replace_string(&search->nearest, memory_copy_string(name));
}

static void search_image(struct search *search, const struct image *image, uint64_t bias)
{
    CLEANUP(symbols_deinit) struct symbol_table table = {0};
    symbols_add_image(&table, image);
    array_each (symbol, table.symbols) {
        AUTO_FREE char *name = symbol->is_code ? NULL : plain_name(symbol->name);
        if (!name)
            continue;
        if (strcmp(name, search->name) != 0 && strcmp(symbol->name, search->name) != 0) {
            offer(search, name);
            continue;
        }
        search->is_ambiguous |=
            search->found.size && search->found.address != symbol->address + bias;
        search->found = (struct variable){symbol->address + bias, symbol->size};
    }
}

// An event_handler.
static void search_mapping(void *context, const struct event *event)
{
    struct search *search = context;
    if (search->found.size || event->map.is_data || *event->text != '/')
        return;
    const char *path = root_inner_path(search->root, event->text);
    struct image *image = image_open_in(search->roots, path);
    if (image && image_code_segment(image, event->map.file_offset, event->map.size)) {
        uint64_t bias =
            image_bias(image, event->map.start, event->map.file_offset, event->map.size);
        search_image(search, image, bias);
        struct module module = {MODULE_FILE, (char *)path, image->build_id};
        struct image *debug =
            search->found.size ? NULL : debug_file_find(&module, image, search->debug_folders);
        search_image(search, debug, bias);
        image_destroy(debug);
    }
    image_destroy(image);
}

struct error *variable_find(uint32_t pid, const char *name, char *const *debug_folders,
                            struct variable *variable)
{
    CLEANUP(roots_deinit) struct roots roots;
    roots_init(&roots);
    struct root *root = roots_of_event(&roots, &(struct event){.pid = pid, .tid = pid});
    struct search search = {name, debug_folders, root, root_set_create()};
    root_set_add(search.roots, root);
    procfs_mappings(pid, search_mapping, &search);
    root_set_release(search.roots);
    AUTO_FREE char *nearest = search.nearest;
    AUTO_FREE char *program = procfs_name(pid);
    *variable = search.found;
    if (search.is_ambiguous)
        return error_advise(error_new("%s has several variables called '%s'",
                                      program ? program : "the process", name),
                            "Rename one, or watch it by its address.");
    if (search.found.size)
        return NULL;
    struct suggestion suggestion = {.typed = name};
    if (nearest)
        suggestion_offer(&suggestion, nearest);
    return suggestion_advise(
        &suggestion,
        error_new("%s has no global variable '%s'", program ? program : "the process", name),
        "It must have a symbol, in the program or in a library that is loaded by now, and must not "
        "be thread-local.");
}
