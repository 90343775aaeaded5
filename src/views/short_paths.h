// As little of a path as tells a function from its namesakes in other files. A zeroed set is empty.
#pragma once

#include "base/intern.h"
#include "base/map.h"

struct short_paths {
    struct intern_table texts;
    struct map owners; // by name and end of a path: the path that ends so, unless several do
};

void short_paths_add(struct short_paths *paths, const char *name, const char *path);
// Points into `path`, which was added.
const char *short_paths_find(const struct short_paths *paths, const char *name, const char *path);
void short_paths_deinit(struct short_paths *paths);
