#include "advice/field_order.h"

#include "advice/user_code.h"
#include "base/array.h"

enum { MOST_MEMBERS = 1024, HEAP_ALIGNMENT = 16, LEAST_SAVED_PART = 100 };

// Members that move together: one, or a run of bit-fields.
struct piece {
    uint32_t first;
    uint32_t end;
    uint32_t alignment;
    bool is_hot;
    bool is_bulky;
    bool is_last; // an array that may go on past the struct
};

struct problem {
    const struct type *types;
    const struct type *type;
    const struct struct_heat *heat;
    uint64_t line_bytes;
    uint64_t start_bits;  // what lies before cannot move: the vtable pointer and the bases
    struct piece *pieces; // an array
};

struct arrangement {
    uint64_t *offsets_bits; // by member
    uint32_t *members;      // an array, in order
    uint64_t end_bits;
    uint64_t size;
};

static uint64_t round_up(uint64_t number, uint64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

static bool is_fixed(const struct member *member)
{
    return member->kind != MEMBER_FIELD && member->kind != MEMBER_BIT_FIELD;
}

static bool counts_as_hot(const struct problem *problem, const struct field_heat *field)
{
    return field->is_hot && field->field.member.size_bits &&
           field->field.member.size_bits / 8 <= FIELD_ORDER_BULK_LINES * problem->line_bytes;
}

static void find_pieces(struct problem *problem)
{
    const struct member *members = problem->type->members;
    uint32_t count = (uint32_t)arrlenu(members);
    AUTO_FREE bool *is_hot = ALLOCATE(bool, count);
    array_each (field, problem->heat->fields)
        is_hot[field->field.outermost] |= counts_as_hot(problem, field);
    for (uint32_t i = 0; i < count; i++) {
        const struct member *member = &members[i];
        if (is_fixed(member)) {
            problem->start_bits =
                MAXIMUM(problem->start_bits, member->offset_bits + member->size_bits);
            continue;
        }
        if (!problem->pieces || member->kind != MEMBER_BIT_FIELD ||
            member[-1].kind != MEMBER_BIT_FIELD)
            arrput(problem->pieces, ((struct piece){i}));
        struct piece *piece = &arrlast(problem->pieces);
        piece->end = i + 1;
        piece->alignment = MAXIMUM(piece->alignment, member->alignment);
        piece->is_hot |= is_hot[i];
        piece->is_bulky = member->size_bits / 8 > FIELD_ORDER_BULK_LINES * problem->line_bytes;
        piece->is_last = i + 1 == count && type_is_open(problem->types, member->type);
    }
    // C++ may put members in the padding at the end of a base.
    if (problem->pieces)
        problem->start_bits =
            MINIMUM(problem->start_bits, members[problem->pieces->first].offset_bits);
}

// Where a member goes after `bits`. A bit-field only must not straddle a unit of its type.
static uint64_t place_after(const struct member *member, uint64_t bits)
{
    uint64_t unit = (uint64_t)member->alignment * 8;
    bool fits = member->kind == MEMBER_BIT_FIELD && bits % unit + member->size_bits <= unit;
    return fits ? bits : round_up(bits, unit);
}

static uint64_t end_after(const struct problem *problem, const struct piece *piece, uint64_t bits)
{
    const struct member *members = problem->type->members;
    for (uint32_t i = piece->first; i < piece->end; i++)
        bits = place_after(&members[i], bits) + members[i].size_bits;
    return bits;
}

static struct arrangement begin(const struct problem *problem)
{
    struct arrangement arrangement = {.end_bits = problem->start_bits};
    const struct member *members = problem->type->members;
    arrangement.offsets_bits = ALLOCATE(uint64_t, arrlenu(members));
    for (size_t i = 0; i < arrlenu(members); i++)
        arrangement.offsets_bits[i] = members[i].offset_bits;
    return arrangement;
}

static void append(const struct problem *problem, const struct piece *piece,
                   struct arrangement *arrangement)
{
    for (uint32_t i = piece->first; i < piece->end; i++) {
        const struct member *member = &problem->type->members[i];
        arrangement->offsets_bits[i] = place_after(member, arrangement->end_bits);
        arrangement->end_bits = arrangement->offsets_bits[i] + member->size_bits;
        arrput(arrangement->members, i);
    }
    arrangement->size = round_up(arrangement->end_bits, (uint64_t)problem->type->alignment * 8) / 8;
}

static void arrangement_deinit(struct arrangement *arrangement)
{
    free(arrangement->offsets_bits);
    arrfree(arrangement->members);
}

static bool follows_rules(const struct problem *problem)
{
    CLEANUP(arrangement_deinit) struct arrangement same = begin(problem);
    array_each (piece, problem->pieces)
        append(problem, piece, &same);
    for (size_t i = 0; i < arrlenu(problem->type->members); i++)
        if (same.offsets_bits[i] != problem->type->members[i].offset_bits)
            return false;
    return same.size == problem->type->size;
}

static int tier_of(const struct piece *piece, bool puts_hot_first)
{
    return piece->is_last ? 3 : !puts_hot_first || piece->is_hot ? 0 : 1 + piece->is_bulky;
}

// The first by tier and then by alignment, of those that would end by `limit_bits`. May be NULL.
static struct piece *choose(const struct problem *problem, struct piece *left, bool puts_hot_first,
                            uint64_t bits, uint64_t limit_bits)
{
    struct piece *best = NULL;
    array_each (piece, left) {
        if (limit_bits != UINT64_MAX &&
            (piece->is_last || end_after(problem, piece, bits) > limit_bits))
            continue;
        int order = best ? tier_of(piece, puts_hot_first) - tier_of(best, puts_hot_first) : -1;
        if (order < 0 || (!order && piece->alignment > best->alignment))
            best = piece;
    }
    return best;
}

// The most aligned go first, and each gap that this would leave is filled with what fits it.
static struct arrangement arrange(const struct problem *problem, bool puts_hot_first)
{
    struct arrangement arrangement = begin(problem);
    AUTO_ARRAY struct piece *left = NULL;
    array_each (piece, problem->pieces)
        arrput(left, *piece);
    while (arrlenu(left)) {
        uint64_t bits = arrangement.end_bits;
        struct piece *next = choose(problem, left, puts_hot_first, bits, UINT64_MAX);
        struct piece *filler = choose(problem, left, puts_hot_first, bits,
                                      place_after(&problem->type->members[next->first], bits));
        next = filler ? filler : next;
        append(problem, next, &arrangement);
        arrdel(left, next - left);
    }
    return arrangement;
}

// `offsets_bits` is by member, or NULL for the struct as it is.
static uint64_t field_offset(const struct problem *problem, const struct field *field,
                             const uint64_t *offsets_bits)
{
    uint64_t now = problem->type->members[field->outermost].offset_bits;
    return field->member.offset_bits - now + (offsets_bits ? offsets_bits[field->outermost] : now);
}

// The units of `unit` bytes that hot fields touch, in an object that starts `shift` bytes into one.
static uint64_t count_hot(const struct problem *problem, const uint64_t *offsets_bits,
                          uint64_t unit, uint64_t shift)
{
    CLEANUP(map_deinit) struct map touched = {0};
    array_each (field, problem->heat->fields) {
        if (!counts_as_hot(problem, field))
            continue;
        uint64_t start = field_offset(problem, &field->field, offsets_bits) + shift * 8;
        uint64_t last = start + field->field.member.size_bits - 1;
        for (uint64_t at = start / 8 / unit; at <= last / 8 / unit; at++)
            map_put(&touched, at, true);
    }
    return touched.count;
}

// Summed over the places in a line where malloc may put the object.
static uint64_t count_usual_lines(const struct problem *problem, const uint64_t *offsets_bits)
{
    uint64_t lines = 0;
    for (uint64_t shift = 0; shift < problem->line_bytes;
         shift += MAXIMUM(problem->type->alignment, (uint32_t)HEAP_ALIGNMENT))
        lines += count_hot(problem, offsets_bits, problem->line_bytes, shift);
    return lines;
}

static bool try_order(const struct problem *problem, bool puts_hot_first, struct field_order *order)
{
    CLEANUP(arrangement_deinit) struct arrangement tried = arrange(problem, puts_hot_first);
    uint64_t lines = count_hot(problem, tried.offsets_bits, problem->line_bytes, 0);
    uint64_t usual = count_usual_lines(problem, tried.offsets_bits);
    uint64_t usual_now = count_usual_lines(problem, NULL);
    bool is_better = tried.size + problem->type->size / LEAST_SAVED_PART < problem->type->size ||
                     (lines < order->hot_lines && usual < usual_now);
    if (!is_better || tried.size > problem->type->size || lines > order->hot_lines ||
        usual > usual_now)
        return false;
    order->tighter_size = tried.size;
    order->tighter_hot_lines = lines;
    array_each (field, problem->heat->fields)
        arrput(order->offsets_bits, field_offset(problem, &field->field, tried.offsets_bits));
    order->members = tried.members;
    tried.members = NULL;
    return true;
}

static enum order_verdict judge(struct problem *problem, const struct names *names,
                                struct field_order *order)
{
    const struct type *type = problem->type;
    if (type->kind == TYPE_UNION)
        return ORDER_OF_UNION;
    if (is_system_file(names_text(names, type->file)))
        return ORDER_OF_SYSTEM;
    array_each (member, type->members) {
        if (member->kind == MEMBER_VIRTUAL_BASE || arrlenu(type->members) > MOST_MEMBERS)
            return ORDER_UNUSUAL;
        if (member->alignment >= problem->line_bytes)
            return ORDER_ON_PURPOSE;
    }
    find_pieces(problem);
    if (arrlenu(problem->pieces) < 2)
        return ORDER_IS_BEST;
    if (!follows_rules(problem))
        return ORDER_UNUSUAL;
    return try_order(problem, true, order) || try_order(problem, false, order) ? ORDER_IS_TIGHTER
                                                                               : ORDER_IS_BEST;
}

struct field_order field_order_find(const struct names *names, const struct struct_heat *heat,
                                    uint64_t line_bytes)
{
    const struct type *types = names->layouts.types;
    struct problem problem = {types, &types[heat->type], heat, line_bytes};
    struct field_order order = {.hot_bytes = count_hot(&problem, NULL, 1, 0),
                                .hot_lines = count_hot(&problem, NULL, line_bytes, 0)};
    array_each (field, heat->fields)
        order.has_hot_bulk |= field->is_hot && !counts_as_hot(&problem, field);
    order.verdict = judge(&problem, names, &order);
    arrfree(problem.pieces);
    return order;
}

void field_order_deinit(struct field_order *order)
{
    arrfree(order->offsets_bits);
    arrfree(order->members);
}
