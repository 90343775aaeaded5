#include "binary/pointing.h"

#include "base/array.h"

// Numbers stay below this, so that no sum overflows.
#define LARGEST ((int64_t)LAYOUT_MAX_BYTES)

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return llabs(a);
}

static bool is_small(int64_t number)
{
    return number > -LARGEST && number < LARGEST;
}

struct pointing pointing_unknown(uint32_t fresh)
{
    return (struct pointing){.stride = 1, .factor = fresh, .is_set = true};
}

struct pointing pointing_number(int64_t number)
{
    return is_small(number) ? (struct pointing){.offset = number, .is_set = true}
                            : pointing_unknown(0);
}

struct pointing pointing_add(struct pointing a, struct pointing b, uint32_t fresh)
{
    if (!a.is_set || !b.is_set)
        return (struct pointing){0};
    struct pointing sum = b.type ? b : a;
    sum.offset = a.offset + b.offset;
    sum.is_on_stack = a.is_on_stack != b.is_on_stack;
    if (!a.stride || !b.stride || (a.factor && a.factor == b.factor)) {
        sum.stride = a.stride + b.stride;
        sum.factor = a.stride ? a.factor : b.factor;
    } else {
        sum.stride = common_divisor(a.stride, b.stride);
        sum.factor = fresh;
    }
    bool is_sound = !(a.type && b.type) && is_small(sum.offset) && is_small(sum.stride);
    return is_sound ? sum : pointing_unknown(fresh);
}

struct pointing pointing_multiply(struct pointing a, struct pointing b, uint32_t fresh)
{
    if (!a.is_set || !b.is_set)
        return (struct pointing){0};
    a = a.type ? pointing_unknown(fresh) : a;
    b = b.type ? pointing_unknown(fresh) : b;
    if (a.stride && b.stride) {
        a = (struct pointing){.stride = common_divisor(a.stride, a.offset), .factor = fresh};
        b = pointing_number(common_divisor(b.stride, b.offset));
    }
    struct pointing product = b.stride ? b : a;
    int64_t times = b.stride ? a.offset : b.offset;
    product.is_set = true;
    bool is_sound = !__builtin_mul_overflow(product.offset, times, &product.offset) &&
                    !__builtin_mul_overflow(product.stride, times, &product.stride) &&
                    is_small(product.offset) && is_small(product.stride);
    return is_sound ? product : pointing_unknown(fresh);
}

// Each unit has an entry of its own for a type that they share.
static bool is_same_type(const struct debug_type *a, const struct debug_type *b)
{
    if (a == b || a->size != b->size || a->kind != b->kind || !a->die.addr || !b->die.addr)
        return a == b;
    Dwarf_Die dies[] = {a->named_by, b->named_by};
    const char *names[] = {dwarf_diename(&dies[0]), dwarf_diename(&dies[1])};
    return names[0] && names[1] && strcmp(names[0], names[1]) == 0;
}

static bool is_open_array(const struct debug_type *type)
{
    return type->element && type->size <= type->element->size;
}

// Whether a member holds the byte at `offset`. An array of no or one element at the end goes on.
static bool member_holds(const struct debug_type *type, const struct debug_member *member,
                         int64_t offset)
{
    bool is_open = member == &arrlast(type->members) && is_open_array(member->type);
    return member->kind != MEMBER_VIRTUAL_BASE && offset >= (int64_t)(member->offset_bits / 8) &&
           (is_open || (uint64_t)offset * 8 < member->offset_bits + member->size_bits);
}

static int64_t wrap(int64_t offset, uint64_t size)
{
    int64_t rest = size ? offset % (int64_t)size : 0;
    return rest < 0 ? rest + (int64_t)size : rest;
}

static bool is_multiple(int64_t stride, uint64_t size)
{
    return size && stride % (int64_t)size == 0;
}

// A walk down through the members at an offset. Unions make it branch, so its steps are limited.
struct descent {
    const struct debug_type *wanted; // NULL to go down to a scalar
    int steps_left;
    struct debug_type *pointer;
    int pointer_count;
    const char *name; // of the outermost member that has one
};

enum { MOST_STEPS = 256 };

static bool descend(struct descent *walk, struct debug_type *type, int64_t offset, int64_t stride)
{
    if (walk->steps_left-- <= 0)
        return false;
    if (walk->wanted && !offset && !stride && is_same_type(type, walk->wanted))
        return true;
    if (type->element) {
        // Whatever the stride, an index into scalars names one of them.
        uint64_t size = type->element->size;
        bool is_used_up = is_multiple(stride, size) || type->element->kind == TYPE_SCALAR;
        return descend(walk, type->element, wrap(offset, size), is_used_up ? 0 : stride);
    }
    if (type->kind == TYPE_SCALAR) {
        if (type->is_pointer && !offset && !stride && !walk->pointer_count++)
            walk->pointer = type;
        return !walk->wanted && !stride;
    }
    bool is_found = false;
    array_each (member, type->members) {
        if (!member_holds(type, member, offset) ||
            !descend(walk, member->type, offset - (int64_t)(member->offset_bits / 8), stride))
            continue;
        if (member->name)
            walk->name = member->kind == MEMBER_VTABLE_POINTER ? "vtable pointer" : member->name;
        is_found = true;
    }
    return is_found;
}

static bool finds(struct descent *walk, struct debug_type *type, int64_t offset, int64_t stride)
{
    *walk = (struct descent){walk->wanted, MOST_STEPS};
    return descend(walk, type, offset, stride);
}

// Whether an array member starts one stride after `offset`, as the code for a[i - 1] has it.
static bool precedes_array(const struct debug_type *type, int64_t offset, int64_t stride)
{
    array_each (member, type->members) {
        int64_t start = (int64_t)(member->offset_bits / 8);
        if (member->type->element && member->type->element->size == (uint64_t)stride &&
            start > offset && start <= offset + stride)
            return true;
    }
    return false;
}

// Past its object, an address is in a neighbour only if it is known to run through an array: a cast
// to a larger type looks the same.
static bool place(struct descent *walk, struct pointing *address)
{
    bool is_in_array = false;
    for (; address->type->element && address->type != walk->wanted; is_in_array = true)
        address->type = address->type->element;
    struct debug_type *type = address->type;
    int64_t stride = llabs(address->stride);
    bool is_open = type->members && is_open_array(arrlast(type->members).type);
    if (type->kind == TYPE_SCALAR ||
        (!is_open && (stride || is_in_array) && is_multiple(stride, type->size))) {
        address->offset = wrap(address->offset, type->size);
        stride = 0;
    } else if (stride && precedes_array(type, address->offset, stride)) {
        address->offset += stride;
    }
    return finds(walk, type, address->offset, stride);
}

bool pointing_resolve(struct pointing address, struct target *target)
{
    struct descent walk = {0};
    if (!address.type || !place(&walk, &address) || !(address.type->size || walk.pointer))
        return false;
    *target = (struct target){address.type, (uint64_t)address.offset,
                              walk.pointer_count == 1 ? walk.pointer : NULL, address.source};
    if (walk.name)
        target->source = (struct pointer_source){walk.name, address.type};
    return true;
}

bool pointing_encloses(struct pointing outer, struct pointing inner)
{
    struct descent walk = {inner.type};
    outer.offset -= inner.offset;
    // The inner one's own index explains as much of the outer one's.
    if (inner.stride && outer.stride % inner.stride == 0 &&
        !is_multiple(inner.stride, inner.type->size))
        outer.stride = 0;
    return place(&walk, &outer);
}

// 0 for no type, then one without a size, a scalar, a union and a struct.
static int worth(const struct debug_type *type)
{
    while (type && type->element)
        type = type->element;
    return !type                       ? 0
           : type->kind == TYPE_STRUCT ? 4
           : type->kind == TYPE_UNION  ? 3
                                       : 1 + (type->size || type->is_pointer);
}

struct pointing pointing_prefer(struct pointing first, struct pointing second)
{
    if (!first.type || !second.type)
        return second.type ? second : first;
    // A pointer to a scalar may be one into a struct, or a cast of it: a byte loop, for one.
    bool is_first_better = worth(first.type) > worth(second.type);
    if (is_first_better ||
        (worth(first.type) == worth(second.type) && pointing_encloses(first, second))) {
        if (is_same_type(first.type, second.type) && !first.source.name)
            first.source = second.source;
        return first;
    }
    return second;
}

struct pointing pointing_join(struct pointing a, struct pointing b, uint32_t fresh)
{
    // A pointer's other values are NULL, or pointers like it that nothing describes.
    if (!a.is_set || !b.is_set || (worth(a.type) > 1) != (worth(b.type) > 1) || !a.type != !b.type)
        return !a.is_set || worth(b.type) > worth(a.type) ? b : a;
    if (a.type && !is_same_type(a.type, b.type))
        return pointing_encloses(a, b) ? b : pointing_encloses(b, a) ? a : pointing_unknown(fresh);
    a.stride = common_divisor(common_divisor(a.stride, b.stride), a.offset - b.offset);
    a.factor = fresh;
    a.is_on_stack &= b.is_on_stack;
    if (a.source.name != b.source.name && a.source.owner && b.source.owner)
        a.source = (struct pointer_source){0};
    return a;
}
