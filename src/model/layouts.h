// The data behind hot loads and stores: the program's types, and which bytes of which type each
// instruction touches. It is part of `struct names`, whose strings it uses.
#pragma once

#include "base/intern.h"
#include "model/ids.h"

typedef uint32_t type_id;

// These numbers, and those of the next two enums, are in the file.
enum type_kind { TYPE_SCALAR, TYPE_ARRAY, TYPE_STRUCT, TYPE_UNION, TYPE_KIND_COUNT };

enum member_kind {
    MEMBER_FIELD,
    MEMBER_BIT_FIELD,
    MEMBER_BASE,
    MEMBER_VIRTUAL_BASE, // where it lies is known only as the program runs
    MEMBER_VTABLE_POINTER,
    MEMBER_KIND_COUNT
};

enum use_kind {
    USE_UNKNOWN, // no variable leads to its address
    USE_TYPED,
    USE_UNTYPED, // through a pointer to void, or to a type that is only declared
    USE_STACK,   // a spill, or a local variable that is no struct
    USE_STATIC,  // at a fixed address where no variable is described: a constant, mostly
    USE_KIND_COUNT
};

enum {
    LAYOUT_MAX_DEPTH = 32,      // of types within types
    LAYOUT_MAX_MEMBERS = 16384, // of a type, with those of its bases
};
#define LAYOUT_MAX_BYTES (UINT64_C(1) << 40)

struct member {
    uint64_t offset_bits;
    uint64_t size_bits;
    string_id name;      // 0 for a base, and for an anonymous struct or union
    string_id type_name; // as it is declared, so with its typedef
    type_id type;
    uint32_t alignment; // a power of two, as is that of a type
    enum member_kind kind;
};

// It refers only to earlier rows, as a pointer is a scalar with a name such as "Node *".
struct type {
    enum type_kind kind;
    string_id name;
    uint64_t size; // in bytes; 0 for an array of unknown length
    uint32_t alignment;
    type_id element; // of an array
    string_id file;  // of the definition of a struct or union
    uint32_t line;
    struct member *members; // an array, by offset
};

// What one load or store touches.
struct data_use {
    uint64_t address; // of the instruction's first byte, as in the profile's frames
    module_id module;
    enum use_kind kind;
    type_id type;      // with USE_TYPED: the outermost object that is known to hold the bytes
    uint64_t offset;   // in that. With an index into an array, as if that were 0
    uint16_t size;     // of the access
    string_id through; // the variable or field that led there: "nodes", "Grid::cells"; may be 0
};

// Every pointer is an array (base/array.h), and owned.
struct layouts {
    struct type *types;
    struct data_use *uses; // no placeholder row; a later row replaces an earlier of its instruction
    struct intern_table type_keys;
    struct map use_rows;
};

void layouts_init(struct layouts *layouts);
void layouts_deinit(struct layouts *layouts);
// Returns the row with these values, added if it is new. It takes over the members.
type_id layouts_intern_type(struct layouts *layouts, struct type type);
void layouts_add_use(struct layouts *layouts, struct data_use use);
// NULL for an instruction that touches no memory, and in a function that was not looked into.
const struct data_use *layouts_find_use(const struct layouts *layouts, module_id module,
                                        uint64_t address);

static inline bool type_has_members(const struct type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

// Whether it is an array of no or one element, which at the end of a struct stands for any number.
static inline bool type_is_open(const struct type *types, type_id id)
{
    return types[id].kind == TYPE_ARRAY && types[id].size <= types[types[id].element].size;
}
