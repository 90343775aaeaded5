// The names of types, as a declaration would have them.
#include <dwarf.h>
#include <inttypes.h>

#include "binary/debug_types.h"

enum { MOST_PARTS = 16, LONGEST_NAME = 1024 };

static void append_type(struct debug_types *types, Dwarf_Die *type, int parts, struct buffer *text);

static void append_type_of(struct debug_types *types, Dwarf_Die *holder, int parts,
                           struct buffer *text)
{
    Dwarf_Die type;
    if (parts < MOST_PARTS && debug_type_entry(holder, &type))
        append_type(types, &type, parts + 1, text);
    else
        buffer_append_string(text, "void");
}

static void append_dimensions(Dwarf_Die *array, struct buffer *text)
{
    debug_child_each(dimension, array)
    {
        uint64_t length = debug_type_length(&dimension);
        if (length)
            buffer_format(text, "[%" PRIu64 "]", length);
        else
            buffer_append_string(text, "[]");
    }
}

static void append_type(struct debug_types *types, Dwarf_Die *type, int parts, struct buffer *text)
{
    static const struct {
        int tag;
        const char *before; // the type that it is made from
        const char *after;
        const char *whole; // or else what stands for all of it
    } forms[] = {
        {DW_TAG_pointer_type, "", "*"},
        {DW_TAG_reference_type, "", "&"},
        {DW_TAG_rvalue_reference_type, "", "&&"},
        {DW_TAG_const_type, "const ", ""},
        {DW_TAG_volatile_type, "volatile ", ""},
        {DW_TAG_atomic_type, "_Atomic ", ""},
        {DW_TAG_restrict_type, "", ""},
        {DW_TAG_array_type, "", ""},
        {DW_TAG_subroutine_type, .whole = "function"},
        {DW_TAG_ptr_to_member_type, .whole = "pointer to member"},
        {DW_TAG_structure_type, .whole = "struct {...}"},
        {DW_TAG_class_type, .whole = "class {...}"},
        {DW_TAG_union_type, .whole = "union {...}"},
        {DW_TAG_enumeration_type, .whole = "enum {...}"},
        {DW_TAG_string_type, .whole = "character"},
        {0, .whole = "?"},
    };
    if (dwarf_diename(type)) {
        debug_catalog_name(&types->catalog, type, text);
        return;
    }
    size_t row = 0;
    while (forms[row].tag && forms[row].tag != dwarf_tag(type))
        row++;
    if (forms[row].whole) {
        buffer_append_string(text, forms[row].whole);
        return;
    }
    // A qualifier in front of a pointer would be read as that of what it points to.
    Dwarf_Die inner;
    if (!debug_type_entry(type, &inner) || dwarf_tag(&inner) != DW_TAG_pointer_type)
        buffer_append_string(text, forms[row].before);
    append_type_of(types, type, parts, text);
    if (*forms[row].after && text->size && text->data[text->size - 1] != '*')
        buffer_append_string(text, " ");
    buffer_append_string(text, forms[row].after);
    if (forms[row].tag == DW_TAG_array_type)
        append_dimensions(type, text);
}

static void shorten(struct buffer *text, size_t start)
{
    if (text->size - start <= LONGEST_NAME)
        return;
    text->size = start + LONGEST_NAME;
    buffer_append_string(text, "...");
}

void debug_type_name(struct debug_types *types, const struct debug_type *type, struct buffer *text)
{
    size_t start = text->size;
    Dwarf_Die die = type->named_by;
    if (die.addr)
        append_type(types, &die, 0, text);
    else
        buffer_append_string(text, "void");
    shorten(text, start);
}

void debug_type_name_of(struct debug_types *types, Dwarf_Die *holder, struct buffer *text)
{
    size_t start = text->size;
    append_type_of(types, holder, 0, text);
    shorten(text, start);
}
