#include "binary/debug_variables.h"

#include <dwarf.h>

#include "base/array.h"

enum { MAX_NESTING = 512, MOST_PLACES = 200000 };

struct search {
    uint64_t start;
    uint64_t end;
    register_id frame_base;
    struct variable_place *places;
};

// The part of an expression that names a register, or adds to one.
static bool read_base(const struct search *search, const Dwarf_Op *first,
                      struct variable_place *place)
{
    place->relation = VARIABLE_IS_THERE;
    place->offset = (int64_t)first->number;
    if (first->atom >= DW_OP_reg0 && first->atom <= DW_OP_reg31) {
        place->base = register_of_dwarf(first->atom - DW_OP_reg0);
        place->relation = VARIABLE_IS_IT;
        place->offset = 0;
    } else if (first->atom >= DW_OP_breg0 && first->atom <= DW_OP_breg31) {
        place->base = register_of_dwarf(first->atom - DW_OP_breg0);
    } else {
        place->base = first->atom == DW_OP_fbreg ? search->frame_base : REGISTER_OTHER;
    }
    return place->base != REGISTER_OTHER;
}

static bool is_literal(const Dwarf_Op *operation, uint64_t *number)
{
    bool is_small = operation->atom >= DW_OP_lit0 && operation->atom <= DW_OP_lit31;
    *number = is_small ? (uint64_t)(operation->atom - DW_OP_lit0) : operation->number;
    return is_small || (operation->atom >= DW_OP_const1u && operation->atom <= DW_OP_consts);
}

// Understands a register plus a constant, which may be followed once, and nothing else.
static bool read_piece(const struct search *search, const Dwarf_Op *at, const Dwarf_Op *end,
                       struct variable_place *place)
{
    if (at == end || !read_base(search, at++, place))
        return false;
    uint64_t offset = (uint64_t)place->offset;
    for (uint64_t number; at < end; at++) {
        if (at->atom == DW_OP_plus_uconst)
            offset += at->number;
        else if (at + 1 < end && is_literal(at, &number) &&
                 (at[1].atom == DW_OP_plus || at[1].atom == DW_OP_minus))
            offset += (++at)->atom == DW_OP_plus ? number : -number;
        else
            break;
    }
    place->offset = (int64_t)offset;
    int follows = at < end && at->atom == DW_OP_deref;
    at += follows;
    int is_value = at < end && at->atom == DW_OP_stack_value;
    if (follows != is_value)
        place->relation = follows ? VARIABLE_IS_POINTED_TO : VARIABLE_IS_IT;
    return at + is_value == end && place->offset == (int32_t)place->offset;
}

static void add_pieces(struct search *search, const Dwarf_Op *operations, size_t count,
                       struct variable_place place)
{
    if (place.start >= search->end || place.end <= search->start || place.start >= place.end)
        return;
    const Dwarf_Op *end = operations + count;
    for (const Dwarf_Op *first = operations; first < end;) {
        const Dwarf_Op *last = first;
        while (last < end && last->atom != DW_OP_piece && last->atom != DW_OP_bit_piece)
            last++;
        if (last < end && (last->atom == DW_OP_bit_piece || last->number >= INT32_MAX))
            return;
        place.piece_size = last < end ? last->number : 0;
        if (arrlenu(search->places) < MOST_PLACES && read_piece(search, first, last, &place))
            arrput(search->places, place);
        place.piece_offset += place.piece_size;
        first = last + (last < end);
    }
}

static void add_variable(struct search *search, Dwarf_Die *variable, Dwarf_Die *scope,
                         bool is_parameter)
{
    Dwarf_Attribute location;
    if (!dwarf_attr(variable, DW_AT_location, &location))
        return;
    struct variable_place place = {.variable = *variable, .is_parameter = is_parameter};
    Dwarf_Addr base;
    Dwarf_Op *operations;
    size_t count;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(&location, next, &base, &place.start,
                                                        &place.end, &operations, &count)) > 0;) {
        if (place.end != (Dwarf_Addr)-1) {
            add_pieces(search, operations, count, place);
            continue;
        }
        // It is no list, and holds in all of its scope.
        Dwarf_Addr scope_base;
        for (ptrdiff_t range = 0;
             (range = dwarf_ranges(scope, range, &scope_base, &place.start, &place.end)) > 0;)
            add_pieces(search, operations, count, place);
    }
}

static void add_scope(struct search *search, Dwarf_Die *container, Dwarf_Die *scope, int nesting)
{
    if (dwarf_hasattr(container, DW_AT_low_pc) || dwarf_hasattr(container, DW_AT_ranges))
        scope = container;
    debug_child_each(die, container)
    {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_variable(search, &die, scope, tag == DW_TAG_formal_parameter && !nesting);
        else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                 nesting < MAX_NESTING)
            add_scope(search, &die, scope, nesting + 1);
    }
}

static register_id frame_base_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(function, DW_AT_frame_base, &attribute) ||
        dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1)
        return REGISTER_OTHER;
    return operations->atom == DW_OP_call_frame_cfa
               ? REGISTER_OF_FRAME
               : register_of_dwarf((uint64_t)operations->atom - DW_OP_reg0);
}

struct variable_place *debug_variables_list(Dwarf_Die *function, uint64_t start, uint64_t end)
{
    struct search search = {start, end, frame_base_of(function)};
    add_scope(&search, function, function, 0);
    return search.places;
}
