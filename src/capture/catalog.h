// The modules that the target has mapped. Each file is opened as soon as it is mapped, and checked
// to be the very one, so that replacing or deleting it later changes nothing.
#pragma once

#include "capture/roots.h"
#include "unwind/address_space.h"
#include "unwind/known_module.h"

// Code of ours in a module's unused bytes.
struct catalog_stub {
    const struct rule_source *source;
    uint64_t address; // as in the ELF file
    uint64_t size;
};

struct catalog {
    struct profile *profile;
    char *const *debug_folders;
    struct known_modules known;
    struct roots roots;
    struct known_module *kernel;
    struct known_module *unknown; // stands for addresses in no mapping
    struct known_module *markers;
    struct known_module *generated; // the part of all generated code that has names
    const struct image **images;    // by module id
    struct mapping *trampolines;    // an array: the anonymous code that call counting has added
    struct catalog_stub *stubs;     // an array: the rest of what it has added
};

void catalog_init(struct catalog *catalog, struct profile *profile, char *const *debug_folders);
void catalog_deinit(struct catalog *catalog);
// The name of the module for an EVENT_MAP of code that no binary holds, or else NULL.
const char *catalog_anonymous_name(const struct event *event);
// What an EVENT_MAP adds to an address space.
struct mapping catalog_mapping(struct catalog *catalog, const struct event *event);
bool catalog_is_stub(const struct catalog *catalog, const struct rule_source *source,
                     uint64_t address);
// Gives up the image of a module that has a row, for image_destroy(); it may be NULL. Nothing can
// be unwound afterwards.
struct image *catalog_take_image(struct catalog *catalog, module_id id);
// The module's row in the profile, added on first use.
module_id catalog_module_id(struct catalog *catalog, struct rule_source *source);
