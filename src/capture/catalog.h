// The modules that the target has mapped. Each file is opened as soon as it is mapped, and checked
// to be the very one, so that replacing or deleting it later changes nothing.
#pragma once

#include "capture/event.h"
#include "unwind/address_space.h"

struct catalog_entry {
    struct rule_source rules;
    struct module module;
    module_id id; // 0 until a sample needs it
};

struct catalog {
    struct profile *profile;
    char *const *debug_folders;
    struct catalog_entry **entries;
    struct intern_table keys;
    struct map by_key;
    struct catalog_entry *kernel;
    struct catalog_entry *unknown; // stands for addresses in no mapping
    struct catalog_entry *markers;
    const struct image **images; // by module id
    struct mapping *trampolines; // an array: the anonymous code that call counting has added
};

void catalog_init(struct catalog *catalog, struct profile *profile, char *const *debug_folders);
void catalog_deinit(struct catalog *catalog);
// What an EVENT_MAP adds to an address space.
struct mapping catalog_mapping(struct catalog *catalog, const struct event *event);
// The module's row in the profile, added on first use.
module_id catalog_module_id(struct catalog *catalog, struct rule_source *source);
