// A module that a process has mapped: its unwind rules, and its row in a profile once it needs one.
#pragma once

#include "base/intern.h"
#include "base/map.h"
#include "unwind/rule_source.h"

struct known_module {
    struct rule_source rules;
    struct module module;
    module_id id; // 0 until a frame needs it
};

// Owns its modules, and finds each by any number of keys. It starts as zeros.
struct known_modules {
    struct known_module **all; // an array
    struct intern_table keys;
    struct map by_key;
};

// Takes over the module's path, and `image`, which may be NULL. Borrows `debug_folders`.
struct known_module *known_modules_add(struct known_modules *modules, struct module module,
                                       struct image *image, char *const *debug_folders);
// NULL for a key that is new.
struct known_module *known_modules_recall(const struct known_modules *modules, const char *key);
// Returns `known`.
struct known_module *known_modules_remember(struct known_modules *modules, const char *key,
                                            struct known_module *known);
void known_modules_deinit(struct known_modules *modules);

// The path of a mapped file, for free(), without what the kernel adds to it once it is deleted.
char *known_module_path(const char *mapped_name);
// Its row, added on first use together with its image in `images`, an array by module id.
module_id known_module_row(struct known_module *known, struct profile *profile,
                           const struct image ***images);

static inline struct known_module *known_module_of(struct rule_source *source)
{
    return CONTAINER_OF(source, struct known_module, rules);
}
