// Finds the debug info that was split off a binary. Each function returns a new image, checked to
// belong to that very build, or NULL. Any thread may call.
#pragma once

#include "binary/image.h"

#define DEBUG_SYSTEM_FOLDER "/usr/lib/debug"

// Looks in each of `folders` (an array, or NULL), in /usr/lib/debug and beside the binary: by build
// id, by the debug link of `binary` (which may be NULL), and as NAME.debug. It looks in the roots
// of `binary`, which the image then shares, and in our own.
struct image *debug_file_find(const struct module *module, const struct image *binary,
                              char *const *folders);
// The binary itself: at `path`, or in one of `folders`, under that path or its last part.
struct image *debug_file_find_build(const char *path, const struct build_id *build_id,
                                    char *const *folders);
// What dwz has moved out of `debug` and other files.
struct image *debug_file_find_shared(const struct image *debug);
// The symbols that MiniDebugInfo keeps compressed inside a stripped binary.
struct image *debug_file_embedded(const struct image *binary);
