#include "capture/catalog.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "model/markers.h"
#include "symbolize/generated.h"
#include "symbolize/kernel.h"

// Takes over the module's path, and `image`.
static struct known_module *add_entry(struct catalog *catalog, struct module module,
                                      struct image *image)
{
    return known_modules_add(&catalog->known, module, image, catalog->debug_folders);
}

// A module that is known by its name alone.
static struct known_module *find_named(struct catalog *catalog, enum module_kind kind,
                                       const char *name, struct build_id build_id)
{
    AUTO_FREE char *key = memory_format("name %s %s", build_id_hex(&build_id).text, name);
    struct known_module *entry = known_modules_recall(&catalog->known, key);
    if (entry)
        return entry;
    struct module module = {kind, memory_copy_string(name), build_id};
    return known_modules_remember(
        &catalog->known, key,
        add_entry(catalog, module, kind == MODULE_VDSO ? image_of_vdso() : NULL));
}

static char *build_key(const struct build_id *build_id, const char *path)
{
    return memory_format("build %s %s", build_id_hex(build_id).text, path);
}

// Where a mapped file may be.
struct place {
    const char *path;  // the file's own name
    const char *link;  // what to open in its stead, in our own root; or NULL
    struct root *root; // where `path` and the paths in the file lead
    bool is_outside;   // of the process's root
};

// Without a build id, the inode and the clock are all there is to go by. The device of a stacked
// file system is not the one that a mapping shows, so it counts only outside the process's root.
static bool is_mapped_file(const struct stat *status, const struct event *event, bool is_outside)
{
    uint64_t age_ns = clock_read_ns(CLOCK_REALTIME) - clock_timespec_ns(status->st_mtim);
    return status->st_ino == event->map.inode && age_ns > clock_now_ns() - event->time_ns &&
           (!is_outside || status->st_dev == event->map.device);
}

static struct known_module *try_place(struct catalog *catalog, const struct event *event,
                                      const struct place *place)
{
    const struct build_id *wanted = &event->map.build_id;
    const char *path = place->path;
    struct stat status;
    AUTO_CLOSE int descriptor = place->link ? file_open_regular(place->link, &status)
                                            : root_open_regular(place->root, path, &status);
    if (descriptor < 0 || (!wanted->size && !is_mapped_file(&status, event, place->is_outside)))
        return NULL;
    AUTO_FREE char *file_key =
        memory_format("file %" PRIu64 " %" PRIu64 " %" PRIu64 " %s", (uint64_t)status.st_ino,
                      (uint64_t)status.st_size, clock_timespec_ns(status.st_ctim), path);
    struct known_module *entry =
        wanted->size ? NULL : known_modules_recall(&catalog->known, file_key);
    if (entry)
        return entry;

    struct image *image = image_from_file(place->link ? place->link : path, descriptor, &status);
    if (!image || (wanted->size && !build_id_equal(wanted, &image->build_id))) {
        image_destroy(image);
        return NULL;
    }
    image->roots = root_set_create();
    AUTO_FREE char *key =
        image->build_id.size ? build_key(&image->build_id, path) : memory_copy_string(file_key);
    entry = known_modules_recall(&catalog->known, key);
    if (entry)
        image_destroy(image);
    else
        entry = add_entry(catalog, (struct module){MODULE_FILE, memory_copy_string(path)}, image);
    return known_modules_remember(&catalog->known, file_key,
                                  known_modules_remember(&catalog->known, key, entry));
}

static struct known_module *search_places(struct catalog *catalog, const struct event *event,
                                          const char *path, struct root *root)
{
    const struct map_event *map = &event->map;
    const char *inner = root_inner_path(root, path);
    AUTO_FREE char *mapped = memory_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, event->tid,
                                           map->start, map->start + map->size);
    AUTO_FREE char *executable = memory_format("/proc/%u/exe", event->tid);
    const struct place places[] = {
        {inner, .root = root},
        {inner != path ? path : NULL, .root = root},
        {root ? path : NULL, .is_outside = true}, // it was mapped before the root changed
        {inner, mapped, root},
        {inner, executable, root},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct known_module *entry = places[i].path ? try_place(catalog, event, &places[i]) : NULL;
        if (entry) {
            root_set_add(entry->rules.image->roots, places[i].root);
            return entry;
        }
    }
    return NULL;
}

// One build at one path is one module, in however many roots it lies.
static struct known_module *find_file(struct catalog *catalog, const struct event *event)
{
    const struct build_id *build_id = &event->map.build_id;
    struct root *root = roots_of_event(&catalog->roots, event);
    AUTO_FREE char *path = known_module_path(event->text);
    AUTO_FREE char *key = build_key(build_id, path);
    struct known_module *known = known_modules_recall(&catalog->known, key);
    if (known && root_set_has(known->rules.image->roots, root))
        return known;
    struct known_module *found = search_places(catalog, event, path, root);
    if (found || known)
        return found ? found : known;
    return find_named(catalog, MODULE_UNREADABLE, path, *build_id);
}

// Loaders map binaries privately. Shared code is written through a second mapping, as of a memfd.
const char *catalog_anonymous_name(const struct event *event)
{
    const char *name = event->text;
    if (name[0] == '/' && name[1] != '/' && !event->map.is_shared)
        return NULL;
    return name[0] == '[' ? name : "[anonymous]";
}

static struct known_module *find_entry(struct catalog *catalog, const struct event *event)
{
    const char *name = event->text;
    if (strcmp(name, "[vdso]") == 0 && event->map.start > UINT32_MAX)
        return find_named(catalog, MODULE_VDSO, name, (struct build_id){0});
    const char *anonymous = catalog_anonymous_name(event);
    return anonymous ? find_named(catalog, MODULE_ANONYMOUS, anonymous, (struct build_id){0})
                     : find_file(catalog, event);
}

struct mapping catalog_mapping(struct catalog *catalog, const struct event *event)
{
    const struct map_event *map = &event->map;
    struct known_module *entry = find_entry(catalog, event);
    struct mapping mapping = {map->start, map->start + map->size, .source = &entry->rules};
    if (entry->module.kind == MODULE_ANONYMOUS) {
        array_each (ours, catalog->trampolines)
            if (ours->start == mapping.start && ours->end == mapping.end)
                return *ours;
        return mapping;
    }
    mapping.bias = image_bias(entry->rules.image, map->start, map->file_offset, map->size);
    return mapping;
}

bool catalog_is_stub(const struct catalog *catalog, const struct rule_source *source,
                     uint64_t address)
{
    array_each (stub, catalog->stubs)
        if (stub->source == source && address - stub->address < stub->size)
            return true;
    return false;
}

module_id catalog_module_id(struct catalog *catalog, struct rule_source *source)
{
    return known_module_row(known_module_of(source), catalog->profile, &catalog->images);
}

struct image *catalog_take_image(struct catalog *catalog, module_id id)
{
    struct image *image = NULL;
    array_each (known, catalog->known.all) {
        if ((*known)->id == id) {
            image = (*known)->rules.image;
            (*known)->rules.image = NULL;
        }
    }
    return image;
}

void catalog_init(struct catalog *catalog, struct profile *profile, char *const *debug_folders)
{
    *catalog = (struct catalog){.profile = profile, .debug_folders = debug_folders};
    arrput(catalog->images, NULL);
    roots_init(&catalog->roots);
    catalog->kernel = add_entry(catalog, kernel_module(), NULL);
    catalog->unknown = find_named(catalog, MODULE_ANONYMOUS, "[unknown]", (struct build_id){0});
    catalog->generated =
        find_named(catalog, MODULE_ANONYMOUS, GENERATED_MODULE, (struct build_id){0});
    catalog->markers = find_named(catalog, MODULE_MARKERS, MARKERS_MODULE, (struct build_id){0});
}

void catalog_deinit(struct catalog *catalog)
{
    known_modules_deinit(&catalog->known);
    roots_deinit(&catalog->roots);
    arrfree(catalog->images);
    arrfree(catalog->trampolines);
    arrfree(catalog->stubs);
}
