#include "model/fields.h"

#include <stdio.h>

#include "base/array.h"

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
        field.is_fixed |= member->kind != MEMBER_FIELD && member->kind != MEMBER_BIT_FIELD;
        bool is_anonymous = member->kind == MEMBER_FIELD && !member->name;
        if ((member->kind == MEMBER_BASE || is_anonymous) && depth < LAYOUT_MAX_DEPTH &&
            type_has_members(&list->layouts->types[member->type])) {
            field.owner = is_anonymous ? outer.owner : member->type;
            field.is_fixed = true;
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
    return fields;
}

bool fields_have_virtual_base(const struct layouts *layouts, type_id type)
{
    struct listing_of_fields list = {layouts, .steps_left = LAYOUT_MAX_MEMBERS};
    add_members(&list, type, (struct field){.owner = type}, 0);
    arrfree(list.fields);
    return list.has_virtual_base;
}

ptrdiff_t fields_find(const struct field *fields, uint64_t offset, uint64_t size)
{
    ptrdiff_t best = -1;
    int best_fit = 0;
    for (ptrdiff_t i = 0; i < arrlen(fields) && fields[i].member.offset_bits / 8 <= offset; i++) {
        const struct member *member = &fields[i].member;
        uint64_t start = member->offset_bits / 8;
        uint64_t end = (member->offset_bits + member->size_bits + 7) / 8;
        bool is_open = !member->size_bits && i + 1 == arrlen(fields);
        int fit = offset < end
                      ? 2 + (offset + size <= end) + (offset == start && size == end - start)
                      : is_open;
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
    ptrdiff_t found = fields_find(fields, use->offset, 0);
    if (found >= 0) {
        field->offset = fields[found].member.offset_bits / 8;
        field->size = (fields[found].member.size_bits + 7) / 8;
        snprintf(field->name, sizeof field->name, "%.96s::%.60s", field->type_name,
                 field_name(names, &fields[found]));
    }
    return true;
}
