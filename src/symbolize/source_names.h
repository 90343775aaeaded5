// Names source files. In two roots one path can mean two files, whose lines must not be mixed: the
// first keeps the path as its name, and others get "root2:PATH" and so on. One thread at a time.
#pragma once

#include "base/map.h"
#include "binary/image.h"

// It starts as zeros.
struct source_names {
    struct map by_module;  // names, by module and path
    struct map by_content; // names, by a hash of the path and the text
    struct map counts;     // how many names each path has, once it was met in a foreign root
    struct map only_here;  // the paths that were met in our own root before that
    struct map paths;      // by the names that differ from them
};

// The name of the file at `path` (which may be NULL) in the roots of a module's image. `files` may
// be NULL where there is only one root.
string_id source_names_add(struct source_names *files, module_id module, const struct image *image,
                           const char *path, struct names *names);
// The path behind such a name.
string_id source_names_path(const struct source_names *files, string_id name);
void source_names_deinit(struct source_names *files);
