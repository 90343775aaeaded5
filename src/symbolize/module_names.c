#include "symbolize/module_names.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/openmp_name.h"
#include "binary/debug_file.h"
#include "binary/debug_types.h"
#include "binary/entry_routine.h"
#include "binary/instruction.h"
#include "model/markers.h"
#include "symbolize/demangle.h"
#include "symbolize/openmp.h"

// The vDSO exports short functions that only jump to the real ones, which have no symbol.
static void name_jump_targets(struct module_names *module)
{
    for (size_t i = 0, count = arrlenu(module->symbols.symbols); i < count; i++) {
        struct symbol symbol = module->symbols.symbols[i];
        struct instruction step = {0};
        for (uint64_t at = symbol.address;
             at - symbol.address < symbol.size && step.flow == FLOW_NEXT; at += step.size)
            if (!instruction_decode(image_at(module->image, at), at, 8, &step))
                break;
        struct cfi_entry entry;
        if (step.flow == FLOW_JUMP && cfi_find(module->cfi, step.target, &entry) &&
            entry.start == step.target) {
            symbol.address = entry.start;
            symbol.size = entry.end - entry.start;
            symbol.rank++;
            symbols_add(&module->symbols, symbol, 0);
        }
    }
    symbols_finish(&module->symbols);
}

void module_names_load(struct module_names *module, char *const *debug_folders,
                       struct debuginfod *servers)
{
    const struct image *image = module->image;
    enum module_kind kind = module->module.kind;
    module->is_loaded = true;
    if (module->kernel_list)
        kernel_load_list(module->kernel_list, &module->symbols);
    else if (kind == MODULE_KERNEL && !module->kernel)
        kernel_load_symbols(&module->module, &module->symbols);
    if (kind != MODULE_FILE && kind != MODULE_VDSO)
        return;

    module->debug_info = debug_info_open(image);
    if (!module->debug_info) {
        module->debug_image = debug_file_find(&module->module, image, debug_folders);
        if (!module->debug_image && kind == MODULE_FILE)
            module->debug_image = debuginfod_fetch(servers, &module->module.build_id);
        module->debug_info = debug_info_open(module->debug_image);
    }
    module->go = go_names_open(image, module->id, &module->symbols);
    symbols_add_image(&module->symbols, image);
    symbols_add_image(&module->symbols, module->debug_image);
    if (image && !module->debug_image) {
        module->embedded_image = debug_file_embedded(image);
        symbols_add_image(&module->symbols, module->embedded_image);
    }
    symbols_finish(&module->symbols);
    if (!image)
        return;
    module->cfi = cfi_create(image);
    module->entry_size = entry_routine_size(image);
    symbols_add_stubs(&module->symbols, image);
    openmp_name_regions(&module->symbols, image, module->debug_info);
    if (kind == MODULE_VDSO)
        name_jump_targets(module);
}

void module_names_deinit(struct module_names *module)
{
    map_deinit(&module->known_functions);
    map_deinit(&module->labelled);
    map_deinit(&module->asked_names);
    map_deinit(&module->label_names);
    if (module->types)
        debug_types_deinit(module->types);
    free(module->types);
    debug_info_close(module->debug_info);
    go_names_close(module->go);
    cfi_destroy(module->cfi);
    symbols_deinit(&module->symbols);
    image_destroy(module->embedded_image);
    image_destroy(module->debug_image);
    free(module->module.path);
}

static struct extent ask_kernel(struct module_names *module, uint64_t address)
{
    struct symbol symbol = kernel_ask_symbol(module->kernel, address);
    if (!symbol.name)
        return (struct extent){0};
    // Functions are known by the pointer to their name, so each keeps its first.
    const char *name = map_get_pointer(&module->asked_names, symbol.address);
    if (name) {
        free((char *)symbol.name);
    } else {
        name = symbols_own(&module->symbols, (char *)symbol.name);
        map_put_pointer(&module->asked_names, symbol.address, (char *)name);
    }
    return (struct extent){symbol.address, symbol.size, name};
}

struct extent module_names_extent(struct module_names *module, uint64_t address)
{
    if (module->kernel)
        return ask_kernel(module, address);
    const struct symbol *symbol = symbols_find(&module->symbols, address);
    struct cfi_entry entry;
    // A symbol without a size must not swallow the stripped functions after it.
    if ((!symbol || symbol->is_size_guessed) && cfi_find(module->cfi, address, &entry)) {
        const char *name = NULL;
        if (symbol && symbol->address >= entry.start)
            name = symbol->name;
        else if (entry.is_signal_frame)
            name = "[signal]";
        else if (entry.start == module->image->entry)
            name = "_start";
        return (struct extent){entry.start, entry.end - entry.start, name};
    }
    if (symbol)
        return (struct extent){symbol->address, symbol->size, symbol->name};
    if (module->entry_size && address - module->image->entry < module->entry_size)
        return (struct extent){module->image->entry, module->entry_size, "_start"};
    return (struct extent){0};
}

static string_id name_file(const struct module_names *module, const char *path, struct names *names)
{
    return source_names_add(module->files, module->id, module->image, path, names);
}

static bool is_clangs_region(const struct debug_function *described)
{
    const char *name = described->name ? described->name : described->linkage_name;
    return name && openmp_is_unnumbered(name);
}

// `symbol` may be NULL, and so may the result.
static const char *choose_name(const char *symbol, const struct debug_function *described)
{
    if (symbol && is_clangs_region(described))
        return symbol;
    if (described->linkage_name && demangle_is_mangled(described->linkage_name))
        return described->linkage_name;
    // In C the symbol is the better name: glibc's DWARF calls `malloc` `__GI___libc_malloc`.
    return described->name && (!symbol || described->is_scoped_language) ? described->name : symbol;
}

static function_id add_function(const struct module_names *module, const char *symbol,
                                const struct debug_function *described, struct names *names)
{
    struct function function = {.module = module->id};
    if (described) {
        function.file = name_file(module, described->file, names);
        function.line = described->line;
        function.flags = FUNCTION_HAS_LINES;
        symbol = choose_name(symbol, described);
    }
    CLEANUP(demangled_deinit) struct demangled demangled = demangle(symbol ? symbol : "[unknown]");
    function.name = intern_string(&names->strings, demangled.name);
    function.signature = intern_string(&names->strings, demangled.signature);
    return names_intern_function(names, function);
}

// `symbol` or `described` may be NULL.
static function_id named_function(struct module_names *module, const char *symbol,
                                  const struct debug_function *described, struct names *names)
{
    bool is_by_symbol = symbol && !(described && described->name);
    // The low bits keep apart the uses of one pointer, which may give different names.
    uint64_t key = is_by_symbol ? (uintptr_t)symbol << 2 | (described ? 1 : 0)
                                : (uintptr_t)described << 2 | (symbol ? 3 : 2);
    function_id id = (function_id)map_get(&module->known_functions, key);
    if (!id) {
        id = add_function(module, symbol, described, names);
        map_put(&module->known_functions, key, id);
    }
    return id;
}

static function_id unnamed_function(const struct module_names *module, struct extent extent,
                                    struct names *names)
{
    const char *file = module_name(&module->module);
    AUTO_FREE char *name = extent.size    ? memory_format("%s+0x%" PRIx64, file, extent.start)
                           : *file == '[' ? memory_copy_string(file)
                                          : memory_format("[%s]", file);
    return names_intern_function(names, (struct function){intern_string(&names->strings, name),
                                                          .module = module->id,
                                                          .flags = FUNCTION_UNNAMED});
}

location_id module_names_locate(struct module_names *module, uint64_t address, struct names *names)
{
    if (module->module.kind == MODULE_MARKERS) {
        AUTO_FREE char *name = marker_name(address);
        struct function marker = {intern_string(&names->strings, name), .module = module->id};
        return names_intern_location(names,
                                     (struct location){names_intern_function(names, marker)});
    }
    location_id in_go = go_names_locate(module->go, address, names);
    if (in_go)
        return in_go;
    struct extent extent = module_names_extent(module, address);
    struct debug_level levels[NAMES_MAX_INLINE_DEPTH];
    size_t count = debug_info_lookup(module->debug_info, address, levels);
    if (count == 0)
        levels[count++] = (struct debug_level){0};
    // clang inlines the body of a region into a wrapper, and the two are one function to its
    // author.
    for (; count > 1 && is_clangs_region(levels[count - 1].function) &&
           is_clangs_region(levels[count - 2].function);
         count--)
        levels[count - 2].function = levels[count - 1].function;

    location_id location = 0;
    for (size_t i = count; i-- > 0;) {
        const char *symbol = location ? NULL : extent.symbol;
        const struct debug_function *described = levels[i].function;
        bool is_named = symbol || location || (described && described->name);
        struct location level = {
            .function = is_named ? named_function(module, symbol, described, names)
                                 : unnamed_function(module, extent, names),
            .file = name_file(module, levels[i].file, names),
            .line = levels[i].line,
            .inlined_at = location,
        };
        location = names_intern_location(names, level);
    }
    return location;
}
