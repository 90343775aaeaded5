#include "symbolize/source_names.h"

#include <xxhash.h>

#include "base/file.h"

enum { MOST_HASHED_BYTES = 16 << 20 };

// A file that is missing counts as empty.
static uint64_t hash_file(const struct root_set *roots, string_id path, const struct names *names)
{
    struct stat status;
    AUTO_CLOSE int descriptor = root_set_open_regular(roots, names_text(names, path), &status);
    size_t size = descriptor < 0 ? 0 : MINIMUM((size_t)status.st_size, (size_t)MOST_HASHED_BYTES);
    AUTO_FREE char *text = ALLOCATE(char, size + 1);
    file_read_fully(descriptor, text, size);
    return XXH3_64bits_withSeed(text, size, path);
}

static string_id name_by_content(struct source_names *files, const struct root_set *roots,
                                 string_id path, struct names *names)
{
    uint64_t hash = hash_file(roots, path, names);
    string_id name = (string_id)map_get(&files->by_content, hash);
    if (name)
        return name;
    name = path;
    unsigned count = (unsigned)map_get(&files->counts, path) + 1;
    if (count > 1) {
        AUTO_FREE char *text = memory_format("root%u:%s", count, names_text(names, path));
        name = intern_string(&names->strings, text);
        map_put(&files->paths, name, path);
    }
    map_put(&files->counts, path, count);
    map_put(&files->by_content, hash, name);
    return name;
}

// No file is read until a foreign root has a use for its path.
static string_id choose_name(struct source_names *files, const struct root_set *roots,
                             string_id path, struct names *names)
{
    if (!root_set_is_foreign(roots) && !map_get(&files->counts, path)) {
        map_put(&files->only_here, path, true);
        return path;
    }
    if (map_take(&files->only_here, path))
        name_by_content(files, NULL, path, names);
    return name_by_content(files, roots, path, names);
}

string_id source_names_add(struct source_names *files, module_id module, const struct image *image,
                           const char *path, struct names *names)
{
    string_id id = intern_string(&names->strings, path);
    if (!files || !id)
        return id;
    string_id name = (string_id)map_get(&files->by_module, map_pair(module, id));
    if (!name) {
        name = choose_name(files, image ? image->roots : NULL, id, names);
        map_put(&files->by_module, map_pair(module, id), name);
    }
    return name;
}

string_id source_names_path(const struct source_names *files, string_id name)
{
    string_id path = files ? (string_id)map_get(&files->paths, name) : 0;
    return path ? path : name;
}

void source_names_deinit(struct source_names *files)
{
    map_deinit(&files->by_module);
    map_deinit(&files->by_content);
    map_deinit(&files->counts);
    map_deinit(&files->only_here);
    map_deinit(&files->paths);
}
