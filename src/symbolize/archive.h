// Copies the machine code and the source of sampled functions into `names`, so that a recording can
// show them on a machine that has neither. One thread at a time.
#pragma once

#include "symbolize/kernel.h"
#include "symbolize/module_names.h"

// Set the first member, and zero the rest.
struct archive {
    struct kernel_memory *kernel; // borrowed; NULL if the kernel's code cannot be read
    struct map codes;             // by module and the low half of the address
    struct map sources;           // by file name
    uint64_t source_bytes;
};

// The function around `address`, unless it is there already.
void archive_code(struct archive *archive, struct module_names *module, uint64_t address,
                  struct names *names);
// Fills in the lines and labels of `code`, in place of any that it has. An address gets its label
// only in the first code of the module that refers to it.
void archive_describe(struct module_names *module, struct code *code, struct names *names);
// False for a file that cannot be read, is too large, or is not the binary's owner's to see.
bool archive_read_source(const struct module_names *module, string_id file,
                         const struct names *names, struct source *source);
// The files that `location` and its inlined callers lie in, unless they are there already.
void archive_sources(struct archive *archive, const struct module_names *module,
                     location_id location, struct names *names);
void archive_deinit(struct archive *archive);
