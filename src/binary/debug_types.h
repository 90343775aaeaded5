// The types of a module's DWARF, without typedefs and qualifiers. Each is read when first needed,
// and lasts as long as the table. One thread at a time.
#pragma once

#include "binary/debug_catalog.h"

struct debug_member {
    enum member_kind kind;
    const char *name; // may be NULL
    struct debug_type *type;
    uint64_t offset_bits;
    uint64_t size_bits;
    uint32_t alignment;
    Dwarf_Die die;
};

struct debug_type {
    enum type_kind kind;
    uint64_t size; // 0 where it is not known, as of void
    uint32_t alignment;
    uint32_t depth;               // of the types within it; 0 while it is being read
    bool is_pointer;              // or a reference, or the descriptor of a Fortran array
    struct debug_type *element;   // of an array, whatever its dimensions
    struct debug_member *members; // an array, by offset
    Dwarf_Die die;                // has no `addr` for void
    Dwarf_Die named_by;           // the same, or the typedef of a struct without a name
    struct debug_type *pointee;   // once it was asked for
    type_id kept_as;              // for the table's owner
};

// Set the first member of the catalog, and zero the rest.
struct debug_types {
    struct debug_catalog catalog;
    struct map known; // by the address of the DIE
};

void debug_types_deinit(struct debug_types *types);
// That of a variable, a member or a function's result; void if it has none.
NEVER_NULL struct debug_type *debug_type_of(struct debug_types *types, Dwarf_Die *holder);
NEVER_NULL struct debug_type *debug_type_pointee(struct debug_types *types,
                                                 struct debug_type *pointer);
// The entry that DW_AT_type refers to, also in a type unit.
bool debug_type_entry(Dwarf_Die *holder, Dwarf_Die *type);
// The length of one dimension of an array, or 0 if that is not a constant.
uint64_t debug_type_length(Dwarf_Die *subrange);

// These append a name as C would write it: that of a type, and that which a member is declared
// with.
void debug_type_name(struct debug_types *types, const struct debug_type *type, struct buffer *text);
void debug_type_name_of(struct debug_types *types, Dwarf_Die *holder, struct buffer *text);

static inline bool debug_type_has_members(const struct debug_type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}
