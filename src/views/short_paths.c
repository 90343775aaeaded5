#include "views/short_paths.h"

#include <string.h>

#include "base/file.h"

#define SEVERAL_PATHS UINT64_MAX

enum { MOST_FOLDERS = 8 }; // where these do not suffice, the path is shown whole

// `end` is after a slash, and moves to the start of the folder before that.
static const char *add_folder(const char *path, const char *end)
{
    const char *slash = memrchr(path, '/', (size_t)(end - 1 - path));
    return slash ? slash + 1 : path;
}

void short_paths_add(struct short_paths *paths, const char *name, const char *path)
{
    uint32_t function = intern_string(&paths->texts, name);
    uint64_t whole = (uint64_t)intern_string(&paths->texts, path) + 1;
    const char *end = file_base_name(path);
    for (size_t i = 0; i <= MOST_FOLDERS; i++, end = add_folder(path, end)) {
        uint64_t *owner =
            map_slot(&paths->owners, map_pair(function, intern_string(&paths->texts, end)));
        if (*owner == whole)
            return;
        *owner = *owner ? SEVERAL_PATHS : whole;
        if (end == path)
            return;
    }
}

const char *short_paths_find(const struct short_paths *paths, const char *name, const char *path)
{
    uint32_t function = intern_find(&paths->texts, name);
    const char *end = file_base_name(path);
    for (size_t i = 0; i <= MOST_FOLDERS && end != path; i++, end = add_folder(path, end))
        if (map_get(&paths->owners, map_pair(function, intern_find(&paths->texts, end))) !=
            SEVERAL_PATHS)
            return end;
    return path;
}

void short_paths_deinit(struct short_paths *paths)
{
    intern_deinit(&paths->texts);
    map_deinit(&paths->owners);
}
