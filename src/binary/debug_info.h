// DWARF, through libdw: which function, inlined where, and which line an address belongs to. Units
// are read when first needed. One thread at a time.
#pragma once

#include "binary/image.h"

struct debug_function {
    const char *name;         // with its namespaces and classes; NULL where only the line is known
    const char *linkage_name; // the mangled name, or NULL
    bool is_scoped_language;  // so `name` says more than a plain symbol would
    const char *file;
    uint32_t line;
};

// One level of an inline chain. All pointers last as long as the debug info, and equal functions
// and files in a unit have equal pointers.
struct debug_level {
    const struct debug_function *function;
    const char *file; // may be NULL
    uint32_t line;
};

struct debug_info;

// Returns NULL if `image` has no DWARF. Borrows the image, and may be called once for it.
struct debug_info *debug_info_open(const struct image *image);
void debug_info_close(struct debug_info *info);
// Fills `levels` from the innermost inlined function to the real one, and returns how many there
// are: 0 for an address that is not described.
size_t debug_info_lookup(struct debug_info *info, uint64_t address,
                         struct debug_level levels[NAMES_MAX_INLINE_DEPTH]);
// An array with an address in an inlined copy of each function that has any, once for each unit.
// It reads all units.
uint64_t *debug_info_list_inlined(struct debug_info *info);
