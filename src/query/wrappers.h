// Programs allocate through wrappers, such as xmalloc and std::vector, so the function that called
// the allocator often says little. This finds the line that asked for the memory.
#pragma once

#include "query/analysis.h"

struct allocation_site {
    uint32_t line;       // a row of the index's `lines`
    function_id through; // the wrapper that says most; 0 if it called the allocator itself
    bool is_of_runtime;  // its stack never leaves the C and C++ libraries
};

struct allocation_sites {
    struct allocation_site *rows; // an array
    uint32_t *of_origin;          // 1 + a row; 0 for another heap, or a stack that a focus drops
};

// Whether it is the C or C++ library, or the dynamic linker.
bool wrappers_is_runtime(const struct module *module);
bool wrappers_is_wrapper(const struct profile_index *index, function_id function);
// Wrappers are told by their names and libraries, so this is a guess at what to show. It changes
// no sum.
struct allocation_sites wrappers_find_sites(const struct analysis *analysis);
void wrappers_free_sites(struct allocation_sites *sites);
