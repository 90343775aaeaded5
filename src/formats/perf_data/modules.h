// The code that a perf.data file maps. A file of this machine stands for it only if it is the very
// one that was recorded, and so does a list of the kernel's symbols. Anything else keeps its
// addresses unnamed.
#pragma once

#include "formats/foreign.h"
#include "formats/perf_data/description.h"
#include "symbolize/symbolizer.h"
#include "unwind/known_module.h"

enum { MOST_MAPPINGS_OF_SPACE = 1 << 17 };

struct modules {
    const struct description *description;
    const struct foreign_file *file;
    struct profile *profile;
    struct known_modules known;
    struct address_space kernel_space;
    struct known_module *unknown;        // stands for addresses in no mapping
    struct known_module *unknown_kernel; // the same in the kernel
    struct known_module *named_kernel;   // NULL unless its symbols can be had
    char *kernel_list; // the copy of /proc/kallsyms that has them, or NULL for that itself
    char *drivers;     // /proc/modules, if the kernel has not moved since
    struct generated *generated;      // NULL unless a perf map has named code
    const struct image **images;      // by module id
    uint64_t perf_clock_zero_unix_ns; // the latest that it can be
    bool has_sought_kernel;
    bool is_this_host; // by its name and its kernel's
};

// An address as its module has it.
struct place {
    struct known_module *module;
    uint64_t address;
};

// It borrows all three.
void modules_init(struct modules *modules, const struct description *description,
                  const struct foreign_file *file, struct profile *profile);
void modules_deinit(struct modules *modules);
// What an EVENT_MAP of user space adds to its process.
struct mapping modules_mapping(struct modules *modules, const struct event *event);
void modules_map_kernel(struct modules *modules, const struct event *event);
struct place modules_find(struct modules *modules, const struct address_space *space,
                          bool is_in_kernel, uint64_t runtime_address);
// Its row in the profile, added on first use.
module_id modules_row(struct modules *modules, struct known_module *module);
// One that knows all rows so far.
struct symbolizer *modules_create_symbolizer(const struct modules *modules);

// For the two files of this module: one that is known by its kind, path and build id alone.
struct known_module *modules_find_named(struct modules *modules, enum module_kind kind,
                                        const char *path, struct build_id build_id);
// Where perf keeps its copy of a build, for free().
char *modules_cached_path(const struct build_id *build_id, const char *name);
