// The unwind rules of one module, each worked out once: from Go's table, else from its unwind data,
// else from that of its debug file, else from its machine code. One thread at a time.
#pragma once

#include "abi/unwind_rule.h"
#include "binary/cfi.h"
#include "binary/go_table.h"
#include "binary/symbols.h"

// A stretch of the code that call counting adds to a module. It lasts until the next.
struct detour {
    uint64_t offset;
    // The ELF address of the instruction that was moved here, or at least has the same stack. 0 if
    // the stack is as a call leaves it.
    uint64_t original;
    bool is_counting;
};

// Set the first three members, which are borrowed, and zero the rest.
struct rule_source {
    const struct module *module;
    struct image *image; // NULL for code that cannot be read
    char *const *debug_folders;
    // Only for the code that call counting adds, which has no image. Borrowed too.
    struct rule_source *original;
    struct detour *detours; // an array, in order, from offset 0

    struct map rules;
    struct cfi *cfi;
    struct go_table *go;
    bool has_fallbacks;
    bool has_symbols;
    struct image *debug_image;
    struct cfi *debug_cfi;
    struct symbol_table symbols;
};

void rule_source_deinit(struct rule_source *source);

// The rule at ELF address `pc`. For a return address, it is the rule of the call before it.
struct unwind_rule rule_source_get(struct rule_source *source, uint64_t pc, bool is_return_address);
// For a source that has detours: the one at `offset`.
const struct detour *rule_source_detour(const struct rule_source *source, uint64_t offset);
// The unwind data in full, for the rare frame that needs all registers.
bool rule_source_row(struct rule_source *source, uint64_t address, struct cfi_entry *entry,
                     struct cfi_row *row);
