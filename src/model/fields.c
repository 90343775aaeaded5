#include "model/fields.h"

#include <stdio.h>

#include "base/array.h"
#include "base/symbol_text.h"
#include "base/text.h"

enum { WIDEST_TYPE = 48, MOST_NAMES = 3 };

struct listing_of_fields {
    const struct layouts *layouts;
    struct field *fields;
    bool has_virtual_base;
    size_t steps_left; // as bases that repeat each other could make a small file list billions
};

// `outer` is what all the members have in common, with the offset of the type itself.
static void add_members(struct listing_of_fields *list, type_id id, struct field outer, int depth)
{
    const struct type *type = &list->layouts->types[id];
    outer.is_shared |= type->kind == TYPE_UNION;
    array_each (member, type->members) {
        if (!list->steps_left)
            return;
        list->steps_left--;
        list->has_virtual_base |= member->kind == MEMBER_VIRTUAL_BASE;
        struct field field = outer;
        field.member = *member;
        field.outermost = depth ? outer.outermost : (uint32_t)(member - type->members);
        field.member.offset_bits += outer.member.offset_bits;
        bool is_anonymous = member->kind == MEMBER_FIELD && !member->name;
        if ((member->kind == MEMBER_BASE || is_anonymous) && depth < LAYOUT_MAX_DEPTH &&
            type_has_members(&list->layouts->types[member->type])) {
            field.owner = is_anonymous ? outer.owner : member->type;
            add_members(list, member->type, field, depth + 1);
        } else if (member->kind != MEMBER_VIRTUAL_BASE) {
            arrput(list->fields, field);
        }
    }
}

static int compare_places(const void *left, const void *right)
{
    const struct field *a = *(const struct field *const *)left;
    const struct field *b = *(const struct field *const *)right;
    int order = COMPARE(a->member.offset_bits, b->member.offset_bits);
    return order ? order : COMPARE(a, b);
}

struct field *fields_list(const struct layouts *layouts, type_id type)
{
    struct listing_of_fields list = {layouts, .steps_left = LAYOUT_MAX_MEMBERS};
    add_members(&list, type, (struct field){.owner = type}, 0);
    AUTO_ARRAY const struct field **order = NULL;
    array_each (field, list.fields)
        arrput(order, field);
    array_sort(order, compare_places);
    struct field *fields = NULL;
    array_each (field, order)
        arrput(fields, **field);
    arrfree(list.fields);
    if (fields)
        arrlast(fields).is_open = type_is_open(layouts->types, arrlast(fields).member.type);
    return fields;
}

bool fields_have_virtual_base(const struct layouts *layouts, type_id type)
{
    struct listing_of_fields list = {layouts, .steps_left = LAYOUT_MAX_MEMBERS};
    add_members(&list, type, (struct field){.owner = type}, 0);
    arrfree(list.fields);
    return list.has_virtual_base;
}

// 0 if the access starts outside the field, and more the better they match.
static int fit_of(const struct field *fields, ptrdiff_t index, uint64_t offset, uint64_t size)
{
    const struct member *member = &fields[index].member;
    uint64_t start = member->offset_bits / 8;
    uint64_t end = (member->offset_bits + member->size_bits + 7) / 8;
    if (offset < start || offset >= end)
        return offset >= start && fields[index].is_open;
    return 2 + (offset + size <= end) + (offset == start && size == end - start);
}

ptrdiff_t fields_find(const struct field *fields, uint64_t offset, uint64_t size)
{
    ptrdiff_t best = -1;
    int best_fit = 0;
    for (ptrdiff_t i = 0; i < arrlen(fields) && fields[i].member.offset_bits / 8 <= offset; i++) {
        int fit = fit_of(fields, i, offset, size);
        if (fit > best_fit) {
            best = i;
            best_fit = fit;
        }
    }
    return best;
}

const char *field_name(const struct names *names, const struct field *field)
{
    if (field->member.kind == MEMBER_VTABLE_POINTER)
        return "vtable pointer";
    if (field->member.kind == MEMBER_BASE)
        return "base class";
    return field->member.name ? names_text(names, field->member.name) : "(unnamed)";
}

// Members of a union and bit-fields share their bytes, and an address does not tell them apart.
static bool may_be_meant(const struct field *fields, ptrdiff_t other, ptrdiff_t found,
                         const struct data_use *use)
{
    const struct member *member = &fields[other].member;
    if (member->kind == MEMBER_BIT_FIELD && fields[found].member.kind == MEMBER_BIT_FIELD)
        return member->offset_bits < (use->offset + use->size) * 8 &&
               member->offset_bits + member->size_bits > use->offset * 8;
    return fit_of(fields, other, use->offset, use->size) ==
           fit_of(fields, found, use->offset, use->size);
}

bool field_behind(const struct names *names, module_id module, uint64_t address,
                  struct named_field *field)
{
    const struct data_use *use = layouts_find_use(&names->layouts, module, address);
    if (!use || use->kind != USE_TYPED)
        return false;
    const struct type *type = &names->layouts.types[use->type];
    *field = (struct named_field){.type_name = names_text(names, type->name),
                                  .type_size = type->size,
                                  .size = type->size,
                                  .through = names_text(names, use->through),
                                  .type = use->type};
    AUTO_ARRAY struct field *fields = fields_list(&names->layouts, use->type);
    ptrdiff_t found = fields_find(fields, use->offset, use->size);
    if (found < 0)
        return true;
    field->offset = fields[found].member.offset_bits / 8;
    field->size = (fields[found].member.size_bits + 7) / 8;
    AUTO_BUFFER struct buffer name = {0};
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, field->type_name);
    symbol_append_fitted(&name, buffer_text(&printable), WIDEST_TYPE);
    int count = 0;
    for (ptrdiff_t i = 0; i < arrlen(fields) && count <= MOST_NAMES; i++) {
        if (i != found && !may_be_meant(fields, i, found, use))
            continue;
        buffer_format(&name, "%s%s", count ? " or " : "::",
                      count < MOST_NAMES ? field_name(names, &fields[i]) : "another");
        count++;
    }
    snprintf(field->name, sizeof field->name, "%s", buffer_text(&name));
    return true;
}
