// A struct as its fields, with those of its bases and anonymous members among them, and the names
// of the data behind an instruction. Any thread may call.
#pragma once

#include "model/names.h"

// A member, with its offset from the start of the whole object.
struct field {
    struct member member;
    type_id owner;      // the class that declares it
    uint32_t outermost; // the index of the member of the whole that it is, or is a part of
    bool is_shared;     // it is one alternative of a union
    bool is_open;       // the last, and an array that may go on past the struct
};

// An array, by offset. Virtual bases are left out.
struct field *fields_list(const struct layouts *layouts, type_id type);
// Whether it has one, or a base of it has.
bool fields_have_virtual_base(const struct layouts *layouts, type_id type);
// The index of the field that an access of `size` bytes (0 if unknown) at `offset` is to, or -1 in
// padding. Of a union's alternatives, it is the first that fits best.
ptrdiff_t fields_find(const struct field *fields, uint64_t offset, uint64_t size);
// "world", or "vtable pointer".
const char *field_name(const struct names *names, const struct field *field);

// For the texts of advice. It borrows from the names.
struct named_field {
    char name[160];        // "Node::world"; empty where the data is in no struct
    const char *type_name; // of the struct, or else of the scalar: "Node", "double"
    uint64_t type_size;
    uint64_t offset; // of the field
    uint64_t size;
    const char *through; // the variable or field that points to it: "Grid::cells"; may be empty
    type_id type;
};

// What the instruction that starts at `address` reads or writes. False where that is not known.
bool field_behind(const struct names *names, module_id module, uint64_t address,
                  struct named_field *field);
