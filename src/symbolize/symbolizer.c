#include "symbolize/symbolizer.h"

#include <pthread.h>
#include <sched.h>

#include "base/array.h"
#include "symbolize/archive.h"

enum { MOST_THREADS = 8 };

struct symbolizer {
    struct names *names;
    struct symbolize_options options;
    struct module_names *modules;
    struct source_names files;
    struct archive archive;
    struct layout_archive layouts;
    struct debuginfod servers;
};

struct symbolizer *symbolizer_create(struct names *names, const struct symbolize_options *options)
{
    struct symbolizer *symbolizer = ALLOCATE(struct symbolizer, 1);
    symbolizer->names = names;
    symbolizer->options = *options;
    symbolizer->archive.kernel = options->kernel;
    symbolizer->servers.cancel = options->cancel;
    symbolizer_add_module(symbolizer, &(struct module){.path = "[unknown]"}, NULL);
    return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    array_each (module, symbolizer->modules)
        module_names_deinit(module);
    arrfree(symbolizer->modules);
    source_names_deinit(&symbolizer->files);
    archive_deinit(&symbolizer->archive);
    layout_archive_deinit(&symbolizer->layouts);
    free(symbolizer);
}

static struct module_names unloaded(struct symbolizer *symbolizer, module_id id,
                                    const struct module *module, const struct image *image)
{
    struct module_names names = {
        .id = id, .module = *module, .image = image, .files = &symbolizer->files};
    names.module.path = memory_copy_string(module->path);
    return names;
}

void symbolizer_add_module(struct symbolizer *symbolizer, const struct module *module,
                           const struct image *image)
{
    module_id id = (module_id)arrlenu(symbolizer->modules);
    arrput(symbolizer->modules, unloaded(symbolizer, id, module, image));
    struct kernel_memory *kernel = symbolizer->options.kernel;
    if (module->kind == MODULE_KERNEL && kernel && kernel->describe)
        arrlast(symbolizer->modules).kernel = kernel;
    if (module->kind == MODULE_KERNEL && module->build_id.size)
        arrlast(symbolizer->modules).kernel_list = symbolizer->options.kernel_list;
}

void symbolizer_check_files(struct symbolizer *symbolizer)
{
    array_each (module, symbolizer->modules) {
        if (module->image && image_is_overwritten(module->image)) {
            struct module_names fresh = unloaded(symbolizer, module->id, &module->module, NULL);
            module_names_deinit(module);
            *module = fresh;
        }
    }
}

static struct module_names *load(struct symbolizer *symbolizer, module_id id)
{
    struct module_names *module = &symbolizer->modules[id];
    if (!module->is_loaded)
        module_names_load(module, symbolizer->options.debug_folders, &symbolizer->servers);
    return module;
}

struct preparation {
    struct symbolizer *symbolizer;
    uint64_t **addresses; // an array for each module
    atomic_size_t next;
};

// Modules share nothing, and each keeps what it has parsed.
static void *prepare_modules(void *context)
{
    struct preparation *work = context;
    struct symbolizer *symbolizer = work->symbolizer;
    struct debuginfod servers = symbolizer->servers;
    for (size_t id; (id = work->next++) < arrlenu(symbolizer->modules);) {
        struct module_names *module = &symbolizer->modules[id];
        if (!work->addresses[id] || module->is_loaded)
            continue;
        module_names_load(module, symbolizer->options.debug_folders, &servers);
        struct debug_level levels[NAMES_MAX_INLINE_DEPTH];
        array_each (address, work->addresses[id])
            debug_info_lookup(module->debug_info, *address, levels);
    }
    return NULL;
}

// Without its file, a module has names only if a debug file turns up, which is rare.
static bool may_be_slow(const struct module_names *module)
{
    return module->image || module->module.kind == MODULE_KERNEL;
}

void symbolizer_prepare(struct symbolizer *symbolizer, const struct frame *frames)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
        return;
    size_t module_count = arrlenu(symbolizer->modules);
    struct preparation work = {symbolizer, ALLOCATE(uint64_t *, module_count)};
    for (size_t i = 0; i < arrlenu(frames); i++)
        arrput(work.addresses[frames[i].module], frames[i].address);
    int jobs = 0;
    for (size_t id = 0; id < module_count; id++)
        jobs += work.addresses[id] && may_be_slow(&symbolizer->modules[id]);
    pthread_t threads[MOST_THREADS];
    int count = 0;
    while (count + 1 < jobs && count + 1 < MINIMUM(CPU_COUNT(&cores), MOST_THREADS) &&
           pthread_create(&threads[count], NULL, prepare_modules, &work) == 0)
        count++;
    prepare_modules(&work);
    while (count--)
        pthread_join(threads[count], NULL);
    for (size_t id = 0; id < module_count; id++)
        arrfree(work.addresses[id]);
    free(work.addresses);
}

struct extent symbolizer_extent(struct symbolizer *symbolizer, struct frame frame)
{
    return module_names_extent(load(symbolizer, frame.module), frame.address);
}

location_id symbolizer_locate(struct symbolizer *symbolizer, struct frame frame)
{
    struct module_names *module = load(symbolizer, frame.module);
    const struct symbolize_options *options = &symbolizer->options;
    if (options->generated && strcmp(module->module.path, GENERATED_MODULE) == 0)
        return generated_locate(options->generated,
                                (struct generated_request){frame, &symbolizer->archive,
                                                           &symbolizer->files, options->keeps_code,
                                                           options->keeps_source},
                                symbolizer->names);
    location_id location = module_names_locate(module, frame.address, symbolizer->names);
    if (frame.is_only_named)
        return location;
    if (symbolizer->options.keeps_code)
        archive_code(&symbolizer->archive, module, frame.address, symbolizer->names);
    if (symbolizer->options.keeps_source)
        archive_sources(&symbolizer->archive, module, location, symbolizer->names);
    return location;
}

void symbolizer_add_heat(struct symbolizer *symbolizer, const struct frame_heat *batch)
{
    layout_archive_expect(&symbolizer->layouts, batch);
    array_each (heat, batch)
        layout_archive_add(&symbolizer->layouts, &symbolizer->modules[heat->frame.module], *heat,
                           symbolizer->names);
}

void symbolizer_add_samples(struct symbolizer *symbolizer, const struct profile *profile)
{
    AUTO_ARRAY struct frame_heat *batch =
        symbolizer->options.keeps_code ? layout_archive_list_heat(profile) : NULL;
    symbolizer_add_heat(symbolizer, batch);
}

static struct image *find_image(const struct module *module)
{
    struct image *image = module->kind == MODULE_VDSO   ? image_of_vdso()
                          : module->kind == MODULE_FILE ? image_open(module->path)
                                                        : NULL;
    if (image && image_matches(image, module))
        return image;
    image_destroy(image);
    return NULL;
}

// Whether naming a module again can only keep or improve what the recording says of it.
static bool is_as_good(const struct names *names, location_id fresh, location_id old)
{
    uint32_t fresh_flags = names->functions[names->locations[fresh].function].flags;
    uint32_t old_flags = names->functions[names->locations[old].function].flags;
    return !(fresh_flags & FUNCTION_UNNAMED) &&
           (fresh_flags & FUNCTION_HAS_LINES) >= (old_flags & FUNCTION_HAS_LINES);
}

// A function's code carries a location for each line, which must follow its frames' new names.
static void redo_code_lines(struct symbolizer *symbolizer, struct code *code)
{
    struct module_names *module = &symbolizer->modules[code->module];
    if (module->is_loaded && arrlenu(code->lines) &&
        is_as_good(symbolizer->names, module_names_locate(module, code->address, symbolizer->names),
                   code->lines[0].location))
        archive_describe(module, code, symbolizer->names);
}

void symbolize_profile(struct profile *profile, char *const *debug_folders, enum lookup lookup,
                       struct progress *progress)
{
    struct names *names = &profile->names;
    // Runs that were folded into one profile can leave frames without a name anywhere.
    size_t first = 1;
    while (lookup != LOOKUP_ALL && first < arrlenu(names->frame_locations) &&
           names->frame_locations[first])
        first++;
    size_t count = arrlenu(profile->frames);
    if (first >= count)
        return;
    struct symbolizer *symbolizer =
        symbolizer_create(names, &(struct symbolize_options){.debug_folders = debug_folders});
    AUTO_ARRAY struct image **images = NULL;
    for (size_t i = 1; i < arrlenu(profile->modules); i++) {
        arrput(images, lookup == LOOKUP_NONE ? NULL : find_image(&profile->modules[i]));
        symbolizer_add_module(symbolizer, &profile->modules[i], arrlast(images));
    }
    // Loading is what looks for debug files and the kernel's symbols.
    array_each (module, symbolizer->modules)
        module->is_loaded = lookup == LOOKUP_NONE;
    for (size_t i = first; i < count; i++) {
        progress_update(progress, "Looking up names", i - first, count - first);
        if (i == arrlenu(names->frame_locations))
            arrput(names->frame_locations, 0);
        location_id old = names->frame_locations[i];
        if (old && lookup != LOOKUP_ALL)
            continue;
        location_id location = symbolizer_locate(symbolizer, profile->frames[i]);
        if (!old || is_as_good(names, location, old))
            names->frame_locations[i] = location;
    }
    for (size_t i = 0; lookup == LOOKUP_ALL && i < arrlenu(names->codes); i++)
        redo_code_lines(symbolizer, &names->codes[i]);
    symbolizer->options.keeps_code = lookup == LOOKUP_ALL && names->codes;
    symbolizer_add_samples(symbolizer, profile);
    symbolizer_destroy(symbolizer);
    array_each (image, images)
        image_destroy(*image);
}
