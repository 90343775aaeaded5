#include "binary/debug_types.h"

#include <dwarf.h>

#include "base/array.h"
#include "base/text.h"

enum { WORD_BYTES = 8, MOST_ALIASES = 32, LARGEST_ALIGNMENT = 1 << 20 };

static struct debug_type *read_type(struct debug_types *types, Dwarf_Die *holder, int nesting);

bool debug_type_entry(Dwarf_Die *holder, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    if (!dwarf_formref_die(dwarf_attr_integrate(holder, DW_AT_type, &attribute), type))
        return false;
    dwarf_formref_die(dwarf_attr(type, DW_AT_signature, &attribute), type);
    return true;
}

static bool is_alias(int tag)
{
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

// The largest power of two that divides `number`, up to `most`.
static uint32_t alignment_within(uint64_t number, uint32_t most)
{
    uint64_t lowest = number & -number;
    return lowest && lowest < most ? (uint32_t)lowest : most;
}

static uint32_t stated_alignment(Dwarf_Die *die, uint32_t fallback)
{
    uint64_t stated = debug_number(die, DW_AT_alignment, 0);
    return stated ? alignment_within(stated, LARGEST_ALIGNMENT) : fallback;
}

uint64_t debug_type_length(Dwarf_Die *subrange)
{
    Dwarf_Die unit;
    Dwarf_Sword first = 0;
    if (dwarf_diecu(subrange, &unit, NULL, NULL))
        dwarf_default_lower_bound(dwarf_srclang(&unit), &first);
    uint64_t lower = debug_number(subrange, DW_AT_lower_bound, (uint64_t)first);
    uint64_t upper = debug_number(subrange, DW_AT_upper_bound, lower - 1);
    uint64_t length = debug_number(subrange, DW_AT_count, upper - lower + 1);
    return length < LAYOUT_MAX_BYTES ? length : 0;
}

static void read_array(struct debug_types *types, struct debug_type *type, int nesting)
{
    struct debug_type *element = read_type(types, &type->die, nesting + 1);
    uint64_t size = element->size;
    debug_child_each(dimension, &type->die) if (__builtin_mul_overflow(
                                                    size, debug_type_length(&dimension), &size))
        size = 0;
    type->kind = TYPE_ARRAY;
    type->element = element;
    type->size = size < LAYOUT_MAX_BYTES ? size : 0;
    type->alignment = dwarf_hasattr(&type->die, DW_AT_GNU_vector) && type->size
                          ? alignment_within(size, LARGEST_ALIGNMENT)
                          : element->alignment;
}

static uint64_t member_offset_bits(Dwarf_Die *die, const struct debug_member *member)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    Dwarf_Word bytes = 0;
    if (dwarf_attr(die, DW_AT_data_member_location, &attribute) &&
        dwarf_formudata(&attribute, &bytes) != 0 &&
        dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1)
        bytes = operations->number;
    uint64_t bits = debug_number(die, DW_AT_data_bit_offset, bytes * 8);
    // The older way counts from the most significant bit of a storage unit.
    if (dwarf_hasattr(die, DW_AT_bit_offset))
        bits += debug_number(die, DW_AT_byte_size, member->type->size) * 8 -
                debug_number(die, DW_AT_bit_offset, 0) - member->size_bits;
    return bits;
}

static struct debug_member read_member(struct debug_types *types, Dwarf_Die *die, int nesting)
{
    struct debug_member member = {.name = dwarf_diename(die), .die = *die};
    member.type = read_type(types, die, nesting + 1);
    member.size_bits = debug_number(die, DW_AT_bit_size, member.type->size * 8);
    member.alignment = stated_alignment(die, member.type->alignment);
    if (dwarf_tag(die) == DW_TAG_inheritance)
        member.kind = debug_number(die, DW_AT_virtuality, 0) ? MEMBER_VIRTUAL_BASE : MEMBER_BASE;
    else if (dwarf_hasattr(die, DW_AT_bit_size))
        member.kind = MEMBER_BIT_FIELD;
    else if (member.name && text_starts_with(member.name, "_vptr") &&
             dwarf_hasattr(die, DW_AT_artificial))
        member.kind = MEMBER_VTABLE_POINTER;
    if (member.kind == MEMBER_VIRTUAL_BASE)
        member.size_bits = 0;
    else
        member.offset_bits = member_offset_bits(die, &member);
    return member;
}

static int compare_members(const void *left, const void *right)
{
    const struct debug_member *a = left;
    const struct debug_member *b = right;
    int order = COMPARE(a->offset_bits, b->offset_bits);
    return order ? order : COMPARE((uintptr_t)a->die.addr, (uintptr_t)b->die.addr);
}

// A member whose size is not told is taken to reach to the next. Nor is it told that a struct is
// packed, which shows only in members that are not aligned.
static void settle_members(struct debug_type *type)
{
    array_sort(type->members, compare_members);
    bool is_packed = false;
    uint64_t next = type->size * 8;
    for (size_t i = arrlenu(type->members); i--;) {
        struct debug_member *member = &type->members[i];
        if (i + 1 < arrlenu(type->members) && member[1].offset_bits > member->offset_bits)
            next = member[1].offset_bits;
        if (!member->type->size && !member->type->element && member->kind != MEMBER_VIRTUAL_BASE) {
            member->size_bits = next - member->offset_bits;
            member->alignment = alignment_within((next | member->offset_bits) / 8, WORD_BYTES);
        }
        is_packed |=
            member->kind != MEMBER_BIT_FIELD && member->offset_bits / 8 % member->alignment;
        type->alignment = MAXIMUM(type->alignment, member->alignment);
    }
    if (!is_packed && type->size % type->alignment == 0)
        return;
    type->alignment = 1;
    array_each (member, type->members)
        member->alignment = 1;
}

static void read_struct(struct debug_types *types, struct debug_type *type, int nesting)
{
    struct debug_member *members = NULL;
    debug_child_each(die, &type->die)
    {
        int tag = dwarf_tag(&die);
        // Which variant of a Rust enum is there shows only as it runs, so it stays opaque.
        if (tag == DW_TAG_variant_part || arrlenu(members) == LAYOUT_MAX_MEMBERS) {
            arrfree(members);
            type->alignment = alignment_within(type->size, WORD_BYTES);
            return;
        }
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&die, DW_AT_declaration))
            continue;
        struct debug_member member = read_member(types, &die, nesting);
        if (member.offset_bits <= type->size * 8 &&
            member.size_bits <= type->size * 8 - member.offset_bits)
            arrput(members, member);
    }
    type->kind = dwarf_tag(&type->die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
    type->members = members;
    settle_members(type);
}

static void read_scalar(struct debug_type *type)
{
    int tag = dwarf_tag(&type->die);
    type->is_pointer = tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
                       tag == DW_TAG_rvalue_reference_type;
    if (type->is_pointer)
        type->size = WORD_BYTES;
    bool is_pair = debug_number(&type->die, DW_AT_encoding, 0) == DW_ATE_complex_float;
    if (type->size && tag != DW_TAG_string_type)
        type->alignment = alignment_within(type->size >> is_pair, 2 * WORD_BYTES);
}

static bool is_class(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static void fill_type(struct debug_types *types, struct debug_type *type, int nesting)
{
    int tag = dwarf_tag(&type->die);
    uint64_t size = debug_number(&type->die, DW_AT_byte_size, 0);
    type->size = size < LAYOUT_MAX_BYTES ? size : 0;
    if (tag == DW_TAG_array_type && dwarf_hasattr(&type->die, DW_AT_data_location))
        type->is_pointer = true; // the address of the elements comes first in a descriptor
    else if (tag == DW_TAG_array_type)
        read_array(types, type, nesting);
    else if (is_class(tag) && type->size)
        read_struct(types, type, nesting);
    else
        read_scalar(type);
    type->alignment = stated_alignment(&type->die, type->alignment);
    uint32_t depth = type->element ? type->element->depth : 0;
    array_each (member, type->members)
        depth = MAXIMUM(depth, member->type->depth);
    type->depth = depth + 1;
}

static struct debug_type *void_type(struct debug_types *types)
{
    struct debug_type *type = map_get_pointer(&types->known, 0);
    if (!type) {
        type = ALLOCATE(struct debug_type, 1);
        *type = (struct debug_type){.alignment = 1, .depth = 1};
        map_put_pointer(&types->known, 0, type);
    }
    return type;
}

static struct debug_type *read_type(struct debug_types *types, Dwarf_Die *holder, int nesting)
{
    Dwarf_Die die = *holder;
    Dwarf_Die alias = {0};
    int aliases = 0;
    do {
        if (aliases++ == MOST_ALIASES || nesting >= LAYOUT_MAX_DEPTH ||
            !debug_type_entry(&die, &die))
            return void_type(types);
        alias = dwarf_tag(&die) == DW_TAG_typedef ? die : alias;
    } while (is_alias(dwarf_tag(&die)));
    if (is_class(dwarf_tag(&die)) && dwarf_hasattr(&die, DW_AT_declaration))
        debug_catalog_define(&types->catalog, &die);

    struct debug_type *type = map_get_pointer(&types->known, (uintptr_t)die.addr);
    if (!type) {
        type = ALLOCATE(struct debug_type, 1);
        *type = (struct debug_type){.alignment = 1, .die = die, .named_by = die};
        map_put_pointer(&types->known, (uintptr_t)die.addr, type);
        fill_type(types, type, nesting);
    }
    if (alias.addr && is_class(dwarf_tag(&die)) && !dwarf_diename(&type->named_by))
        type->named_by = alias;
    // Only damaged DWARF has a type that holds itself.
    bool fits = type->depth && (!nesting || type->depth < LAYOUT_MAX_DEPTH);
    return fits ? type : void_type(types);
}

struct debug_type *debug_type_of(struct debug_types *types, Dwarf_Die *holder)
{
    return read_type(types, holder, 0);
}

struct debug_type *debug_type_pointee(struct debug_types *types, struct debug_type *pointer)
{
    if (!pointer->pointee)
        pointer->pointee = read_type(types, &pointer->die, 0);
    return pointer->pointee;
}

void debug_types_deinit(struct debug_types *types)
{
    size_t cursor = 0;
    for (struct debug_type *type; (type = map_next_pointer(&types->known, &cursor));) {
        arrfree(type->members);
        free(type);
    }
    map_deinit(&types->known);
    debug_catalog_deinit(&types->catalog);
}
