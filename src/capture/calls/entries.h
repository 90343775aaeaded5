// Finds the functions of a module, and tells from the code around them which can be patched.
#pragma once

#include "model/calls.h"
#include "unwind/rule_source.h"

struct entry {
    uint64_t address; // in the ELF file
    uint64_t size;
    enum entry_state state;
    frame_id frame; // for the caller's use
};

// Why none of the module's code may be patched, or NULL.
const char *entries_refusal(const struct image *image);
// An array, by address. Whether a function's first instructions can be moved is still open.
struct entry *entries_find(struct rule_source *source);
