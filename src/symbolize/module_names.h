// Everything that can name the addresses of one module: its symbols, unwind entries, and debug info
// from wherever that is. One thread at a time.
#pragma once

#include "binary/cfi.h"
#include "binary/debug_info.h"
#include "binary/symbols.h"
#include "symbolize/debuginfod.h"
#include "symbolize/go_names.h"
#include "symbolize/kernel.h"
#include "symbolize/source_names.h"

// Set the first six members and zero the rest.
struct module_names {
    module_id id;
    struct module module;         // its path is owned
    const struct image *image;    // borrowed; NULL if the file could not be read
    struct kernel_memory *kernel; // borrowed; while set, it is asked for each symbol
    const char *kernel_list;      // borrowed; a copy of /proc/kallsyms to use in its place
    struct source_names *files;   // borrowed; may be NULL

    bool is_loaded;
    struct image *debug_image;
    struct image *embedded_image;
    struct symbol_table symbols;
    struct cfi *cfi;
    uint64_t entry_size;
    struct debug_info *debug_info;
    struct go_names *go;
    struct debug_types *types;  // once a function was looked into for its data
    struct map asked_names;     // those that `kernel` gave, by the address of the symbol
    struct map labelled;        // the addresses that archived code has a label for
    struct map label_names;     // the same, where that is not empty
    struct map known_functions; // by the address of what they were made from
};

// A function, or a part of one, as one run of addresses.
struct extent {
    uint64_t start;
    uint64_t size;      // 0 where nothing is known
    const char *symbol; // NULL where it is only an unwind entry
};

void module_names_load(struct module_names *module, char *const *debug_folders,
                       struct debuginfod *servers);
void module_names_deinit(struct module_names *module);
struct extent module_names_extent(struct module_names *module, uint64_t address);
// Adds to `names` what it needs to say where `address` is.
location_id module_names_locate(struct module_names *module, uint64_t address, struct names *names);
