// Finds a global variable in a running process, by the symbols of the files that it has mapped.
#pragma once

#include "base/error.h"

#include <stdint.h>

struct variable {
    uint64_t address; // at run time
    uint64_t size;
};

// Of several modules that define it, the first in memory wins: the executable. `debug_folders` is
// an array, or NULL.
struct error *variable_find(uint32_t pid, const char *name, char *const *debug_folders,
                            struct variable *variable);
