// Which data each load and store of a function is to. DWARF says where variables are, but optimised
// code mostly works with values that no variable holds. So their types are carried along the data
// flow: through copies, sums, indices, merges, and loads of pointers. One thread at a time.
#pragma once

#include "binary/cfi.h"
#include "binary/pointing.h"
#include "binary/routine.h"
#include "binary/symbols.h"

// What describes a module. The last two may be NULL.
struct data_sources {
    struct debug_types *types;
    struct cfi *cfi;
    const struct symbol_table *symbols;
};

struct found_use {
    uint64_t address; // of the instruction
    enum use_kind kind;
    struct debug_type *type; // with USE_TYPED
    uint64_t offset;
    uint16_t size;
    struct pointer_source source;
};

// An array with each step that touches memory; NULL if the function is not described, or too large.
struct found_use *data_uses_find(const struct data_sources *sources, const struct routine *routine);
