#include "binary/debug_file.h"

#include <lzma.h>
#include <zlib.h>

#include "base/array.h"
#include "base/file.h"
#include "base/trust.h"

enum { EMBEDDED_MAX_BYTES = 256 << 20, LZMA_STEP_BYTES = 1 << 16 };

struct wanted {
    const struct module *module;
    const struct image *binary; // may be NULL
    bool has_checksum;
    uint32_t checksum;
};

static bool is_same_build(const struct wanted *wanted, const struct image *image)
{
    if (wanted->module->build_id.size)
        return build_id_equal(&image->build_id, &wanted->module->build_id);
    return wanted->has_checksum && crc32_z(0, image->data, image->size) == wanted->checksum;
}

// Taking the binary for its own debug file would keep the servers from being asked.
static bool is_the_binary(const struct wanted *wanted, const struct image *image)
{
    return wanted->binary && image->status.st_dev == wanted->binary->status.st_dev &&
           image->status.st_ino == wanted->binary->status.st_ino;
}

// Anyone can copy a build id, and put the result beside a binary in a shared folder.
static bool is_planted(const struct wanted *wanted, const struct image *image)
{
    return !trust_believes(&image->status, wanted->binary ? wanted->binary->status.st_uid : 0) &&
           trust_is_intruder(image->path);
}

// Returns true once there is no need to look further. A file with symbols alone must not hide one
// with debug info.
static bool offer(const struct wanted *wanted, struct image *image, struct image **best)
{
    bool has_info = image && image_section(image, ".debug_info");
    bool is_better = has_info || (image && !*best && image_section(image, ".symtab"));
    if (!is_better || is_the_binary(wanted, image) || !is_same_build(wanted, image) ||
        is_planted(wanted, image)) {
        image_destroy(image);
        return false;
    }
    image_destroy(*best);
    *best = image;
    return has_info;
}

// A file of the very build serves wherever it lies, but the paths in it are still the binary's.
static struct image *open_here(struct root_set *roots, const char *path)
{
    struct image *image = image_open(path);
    if (image)
        image->roots = root_set_share(roots);
    return image;
}

static struct image *open_best(const struct wanted *wanted, char *const *paths)
{
    struct root_set *roots = wanted->binary ? wanted->binary->roots : NULL;
    struct image *best = NULL;
    array_each (path, paths)
        if ((root_set_is_foreign(roots) && offer(wanted, image_open_in(roots, *path), &best)) ||
            offer(wanted, open_here(roots, *path), &best))
            break;
    return best;
}

static char *build_id_path(const char *folder, const struct build_id *build_id)
{
    struct build_id_text hex = build_id_hex(build_id);
    return memory_format("%s/.build-id/%.2s/%s.debug", folder, hex.text, hex.text + 2);
}

// Where the debug file may be, in the order of trying. `link` may be NULL.
static char **list_paths(const struct module *module, const char *link, char *const *folders)
{
    const char *name = module_name(module);
    AUTO_FREE char *home = memory_copy_text(module->path, (size_t)(name - module->path));
    AUTO_FREE char *usual = memory_format("%s.debug", name);
    // An unstripped copy of the binary serves too.
    const char *files[] = {link && strcmp(link, usual) != 0 ? link : NULL, usual, name};
    char **paths = NULL;
    for (size_t i = 0; i <= arrlenu(folders); i++) {
        const char *folder = i < arrlenu(folders) ? folders[i] : DEBUG_SYSTEM_FOLDER;
        if (module->build_id.size > 1)
            arrput(paths, build_id_path(folder, &module->build_id));
        for (size_t file = !files[0]; file < COUNT_OF(files); file++) {
            arrput(paths, memory_format("%s/%s%s", folder, home, files[file]));
            arrput(paths, memory_format("%s/%s", folder, files[file]));
        }
    }
    for (size_t file = !files[0]; *home && files[file] != name; file++) {
        arrput(paths, memory_format("%s%s", home, files[file]));
        arrput(paths, memory_format("%s.debug/%s", home, files[file]));
    }
    return paths;
}

struct image *debug_file_find(const struct module *module, const struct image *binary,
                              char *const *folders)
{
    struct wanted wanted = {module, binary};
    AUTO_BUFFER struct buffer storage = {0};
    const char *link = NULL;
    if (binary) {
        struct reader reader = reader_of(
            image_section_bytes(binary, image_section(binary, ".gnu_debuglink"), &storage));
        link = reader_string(&reader);
        reader_bytes(&reader, 3 - strlen(link) % 4);
        wanted.checksum = reader_u32(&reader);
        wanted.has_checksum = !reader.failed;
        link = reader.failed ? NULL : file_base_name(link);
    }
    CLEANUP(array_free_strings) char **paths = list_paths(module, link, folders);
    return open_best(&wanted, paths);
}

struct image *debug_file_find_shared(const struct image *debug)
{
    AUTO_BUFFER struct buffer storage = {0};
    struct reader link =
        reader_of(image_section_bytes(debug, image_section(debug, ".gnu_debugaltlink"), &storage));
    const char *path = reader_string(&link);
    struct module module = {.build_id = build_id_of(reader_bytes(&link, link.left))};
    if (module.build_id.size < 2)
        return NULL;
    int home_size = *path == '/' ? 0 : (int)(file_base_name(debug->path) - debug->path);
    CLEANUP(array_free_strings) char **paths = NULL;
    arrput(paths, memory_format("%.*s%s", home_size, debug->path, path));
    arrput(paths, build_id_path(DEBUG_SYSTEM_FOLDER, &module.build_id));
    return open_best(&(struct wanted){&module, debug}, paths);
}

struct image *debug_file_embedded(const struct image *binary)
{
    AUTO_BUFFER struct buffer storage = {0};
    struct bytes packed =
        image_section_bytes(binary, image_section(binary, ".gnu_debugdata"), &storage);
    lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size};
    if (!packed.size || lzma_stream_decoder(&stream, EMBEDDED_MAX_BYTES, 0) != LZMA_OK)
        return NULL;
    AUTO_BUFFER struct buffer file = {0};
    lzma_ret result = LZMA_OK;
    while (result == LZMA_OK && file.size < EMBEDDED_MAX_BYTES) {
        stream.next_out = buffer_reserve(&file, LZMA_STEP_BYTES);
        stream.avail_out = LZMA_STEP_BYTES;
        result = lzma_code(&stream, LZMA_FINISH);
        file.size = stream.total_out;
    }
    lzma_end(&stream);
    return result == LZMA_STREAM_END ? image_from_bytes(binary->path, buffer_bytes(&file)) : NULL;
}

struct image *debug_file_find_build(const char *path, const struct build_id *build_id,
                                    char *const *folders)
{
    CLEANUP(array_free_strings) char **places = NULL;
    arrput(places, memory_copy_string(path));
    array_each (folder, folders) {
        arrput(places, memory_format("%s/%s", *folder, path));
        arrput(places, memory_format("%s/%s", *folder, file_base_name(path)));
    }
    array_each (place, places) {
        struct image *image = image_open(*place);
        if (image && build_id_equal(&image->build_id, build_id))
            return image;
        image_destroy(image);
    }
    return NULL;
}
