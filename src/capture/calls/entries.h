// Finds the functions of a module, and tells from the code around them which can be patched.
#pragma once

#include "capture/calls/architecture.h"

struct entry {
    uint64_t address; // in the ELF file
    uint64_t size;
    enum entry_state state;
    uint8_t straight_bytes;     // how far on nothing but a call leads into it
    uint8_t patch[PATCH_BYTES]; // for patcher.h
};

// Why none of the module's code may be patched, or NULL.
const char *entries_refusal(const struct image *image);
// An array, by address. Whether a function's first instructions can be moved is still open.
struct entry *entries_find(struct rule_source *source);
