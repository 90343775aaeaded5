// A module that a process has mapped: its unwind rules, and its row in a profile once it needs one.
#pragma once

#include "unwind/rule_source.h"

struct known_module {
    struct rule_source rules;
    struct module module;
    module_id id; // 0 until a frame needs it
};

// Takes over the module's path, and `image`, which may be NULL. Borrows `debug_folders`.
struct known_module *known_module_create(struct module module, struct image *image,
                                         char *const *debug_folders);
void known_module_destroy(struct known_module *known);
// Its row, added on first use together with its image in `images`, an array by module id.
module_id known_module_row(struct known_module *known, struct profile *profile,
                           const struct image ***images);

static inline struct known_module *known_module_of(struct rule_source *source)
{
    return CONTAINER_OF(source, struct known_module, rules);
}
