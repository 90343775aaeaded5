#include "formats/perf_data/modules.h"

#include <inttypes.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/trust.h"
#include "binary/debug_file.h"
#include "capture/catalog.h"
#include "symbolize/generated.h"

// Takes over `image`, which may be NULL.
static struct known_module *add_module(struct modules *modules, enum module_kind kind,
                                       const char *path, struct build_id build_id,
                                       struct image *image)
{
    struct module module = {kind, memory_copy_string(path), build_id};
    return known_modules_add(&modules->known, module, image, modules->file->options->debug_folders);
}

struct known_module *modules_find_named(struct modules *modules, enum module_kind kind,
                                        const char *path, struct build_id build_id)
{
    AUTO_FREE char *key = memory_format("name %d %s %s", kind, build_id_hex(&build_id).text, path);
    struct known_module *known = known_modules_recall(&modules->known, key);
    return known ? known
                 : known_modules_remember(&modules->known, key,
                                          add_module(modules, kind, path, build_id, NULL));
}

// Takes over `image`, which may be NULL.
static struct image *keep_if_built_as(struct image *image, const struct build_id *build_id)
{
    if (image && build_id_equal(&image->build_id, build_id))
        return image;
    image_destroy(image);
    return NULL;
}

char *modules_cached_path(const struct build_id *build_id, const char *name)
{
    const char *home = getenv("HOME");
    struct build_id_text hex = build_id_hex(build_id);
    return memory_format("%s/.debug/.build-id/%.2s/%s/%s", home ? home : "", hex.text, hex.text + 2,
                         name);
}

// Where it was, in the folders that the user gave, and among the copies that perf keeps.
static struct image *open_by_build_id(const struct modules *modules, const char *path,
                                      const struct build_id *build_id)
{
    bool is_vdso = path[0] == '[';
    struct image *image = is_vdso ? keep_if_built_as(image_of_vdso(), build_id) : NULL;
    if (!image)
        image = debug_file_find_build(path, build_id, modules->file->options->debug_folders);
    if (image)
        return image;
    AUTO_FREE char *cached = modules_cached_path(build_id, is_vdso ? "vdso" : "elf");
    struct stat status = {0};
    AUTO_CLOSE int descriptor = trust_open_believed(cached, &status);
    return keep_if_built_as(image_from_file(cached, descriptor, &status), build_id);
}

// Whether a file that last changed at that time did so before it was mapped.
static bool is_older(const struct modules *modules, uint64_t changed_unix_ns, uint64_t mapped_ns)
{
    uint64_t written_unix_ns = modules->file->modified_unix_ns;
    uint64_t zero_unix_ns = modules->perf_clock_zero_unix_ns;
    return (!written_unix_ns || changed_unix_ns <= written_unix_ns) &&
           (!mapped_ns || changed_unix_ns - MINIMUM(changed_unix_ns, zero_unix_ns) <= mapped_ns);
}

// perf leaves build ids out of pipes, of compressed files, and for code that is only a caller.
static struct image *open_by_inode(const struct modules *modules, const char *path,
                                   const struct event *event)
{
    struct stat status;
    if (!event->map.inode || (modules->description->host && !modules->is_this_host))
        return NULL;
    AUTO_CLOSE int descriptor = file_open_regular(path, &status);
    if (descriptor < 0 || status.st_ino != event->map.inode ||
        !is_older(modules, clock_timespec_ns(status.st_ctim), event->time_ns))
        return NULL;
    // The number of an inode is used again at once, but its generation is not.
    long generation = 0;
    if (event->map.generation && ioctl(descriptor, FS_IOC_GETVERSION, &generation) == 0 &&
        (uint32_t)generation != (uint32_t)event->map.generation)
        return NULL;
    return image_open(path);
}

// Unless the kernel gave it, perf takes a build id from whatever has that path when it ends.
static bool was_replaced_meanwhile(const struct modules *modules, const struct image *image,
                                   const char *path, const struct event *event)
{
    uint64_t changed_unix_ns = clock_timespec_ns(image->status.st_mtim);
    return !event->map.build_id.size && modules->is_this_host && strcmp(image->path, path) == 0 &&
           changed_unix_ns <= modules->file->modified_unix_ns &&
           !is_older(modules, changed_unix_ns, event->time_ns);
}

static struct image *open_image(const struct modules *modules, const char *path,
                                const struct build_id *build_id, const struct event *event)
{
    if (modules->file->options->is_wary)
        return NULL;
    if (!build_id->size && path[0] == '[')
        return modules->is_this_host ? image_of_vdso() : NULL;
    if (!build_id->size)
        return open_by_inode(modules, path, event);
    struct image *image = open_by_build_id(modules, path, build_id);
    if (!image || !was_replaced_meanwhile(modules, image, path, event))
        return image;
    image_destroy(image);
    return NULL;
}

static struct known_module *find_file(struct modules *modules, const struct event *event)
{
    const struct map_event *map = &event->map;
    struct build_id build_id = map->build_id.size
                                   ? map->build_id
                                   : description_build_id(modules->description, event->text);
    AUTO_FREE char *key =
        memory_format("mapped %s %" PRIu64 " %" PRIu64 " %s", build_id_hex(&build_id).text,
                      map->inode, map->generation, event->text);
    struct known_module *found = known_modules_recall(&modules->known, key);
    if (found)
        return found;
    AUTO_FREE char *path = known_module_path(event->text);
    struct image *image = open_image(modules, path, &build_id, event);
    if (!image)
        return known_modules_remember(
            &modules->known, key, modules_find_named(modules, MODULE_UNREADABLE, path, build_id));
    AUTO_FREE char *file_key =
        memory_format("file %s %s", build_id_hex(&image->build_id).text, path);
    if ((found = known_modules_recall(&modules->known, file_key)))
        image_destroy(image);
    else
        found =
            add_module(modules, path[0] == '[' ? MODULE_VDSO : MODULE_FILE, path, build_id, image);
    return known_modules_remember(&modules->known, key,
                                  known_modules_remember(&modules->known, file_key, found));
}

struct mapping modules_mapping(struct modules *modules, const struct event *event)
{
    const struct map_event *map = &event->map;
    const char *name = event->text;
    struct mapping mapping = {map->start, map->start + map->size};
    // That of 32-bit programs is another one, under the same name.
    bool is_vdso = strcmp(name, "[vdso]") == 0 && map->start > UINT32_MAX;
    const char *anonymous = catalog_anonymous_name(event);
    if (!is_vdso && anonymous) {
        mapping.source =
            &modules_find_named(modules, MODULE_ANONYMOUS, anonymous, (struct build_id){0})->rules;
        return mapping;
    }
    mapping.source = &find_file(modules, event)->rules;
    mapping.bias =
        image_bias(mapping.source->image, map->start, is_vdso ? 0 : map->file_offset, map->size);
    return mapping;
}

struct place modules_find(struct modules *modules, const struct address_space *space,
                          bool is_in_kernel, uint64_t runtime_address)
{
    const struct mapping *mapping =
        address_space_find(is_in_kernel ? &modules->kernel_space : space, runtime_address);
    if (mapping)
        return (struct place){known_module_of(mapping->source), runtime_address - mapping->bias};
    return (struct place){is_in_kernel ? modules->unknown_kernel : modules->unknown,
                          runtime_address};
}

module_id modules_row(struct modules *modules, struct known_module *module)
{
    return known_module_row(module, modules->profile, &modules->images);
}

struct symbolizer *modules_create_symbolizer(const struct modules *modules)
{
    const struct open_options *options = modules->file->options;
    struct symbolize_options wishes = {
        .debug_folders = options->debug_folders,
        .keeps_code = options->code != CODE_OF_NONE && description_is_native(modules->description),
        .keeps_source = true,
        .kernel_list = modules->kernel_list,
        .generated = modules->generated,
    };
    struct profile *profile = modules->profile;
    struct symbolizer *symbolizer = symbolizer_create(&profile->names, &wishes);
    for (size_t id = 1; id < arrlenu(profile->modules); id++)
        symbolizer_add_module(symbolizer, &profile->modules[id], modules->images[id]);
    return symbolizer;
}

static bool is_this_host(const struct description *description)
{
    struct utsname names;
    return description->host && description->release && uname(&names) == 0 &&
           strcmp(names.nodename, description->host) == 0 &&
           strcmp(names.release, description->release) == 0;
}

void modules_init(struct modules *modules, const struct description *description,
                  const struct foreign_file *file, struct profile *profile)
{
    *modules = (struct modules){description, file, profile};
    modules->is_this_host = is_this_host(description);
    // perf's clock starts about when the monotonic one does, and is not steered as that is.
    uint64_t now_ns = clock_now_ns();
    modules->perf_clock_zero_unix_ns =
        clock_read_ns(CLOCK_REALTIME) - now_ns + NS_PER_SECOND + now_ns / 2000;
    arrput(modules->images, NULL);
    struct build_id none = {0};
    modules->unknown = modules_find_named(modules, MODULE_ANONYMOUS, "[unknown]", none);
    modules->unknown_kernel = modules_find_named(modules, MODULE_KERNEL, "[kernel]", none);
}

void modules_deinit(struct modules *modules)
{
    known_modules_deinit(&modules->known);
    arrfree(modules->images);
    address_space_deinit(&modules->kernel_space);
    generated_destroy(modules->generated);
    free(modules->drivers);
    free(modules->kernel_list);
}
