#include "binary/debug_scopes.h"

#include <dwarf.h>

#include "base/array.h"
#include "base/memory.h"

enum { MAX_NESTING = 512 };

struct range {
    uint64_t start;
    uint64_t end;
    uint32_t scope;
};

static uint32_t add_scope(struct debug_scopes *scopes, struct range **ranges, Dwarf_Die *die,
                          uint32_t parent)
{
    uint32_t scope = (uint32_t)arrlenu(scopes->scopes);
    size_t count_before = arrlenu(*ranges);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start && start < end)
            arrput(*ranges, ((struct range){start, end, scope}));
    if (arrlenu(*ranges) == count_before)
        return 0;
    arrput(scopes->scopes, ((struct debug_scope){*die, parent}));
    return scope;
}

static void collect(struct debug_scopes *scopes, struct range **ranges, Dwarf_Die *container,
                    uint32_t parent, int nesting)
{
    Dwarf_Die die;
    if (nesting > MAX_NESTING || dwarf_child(container, &die) != 0)
        return;
    do {
        uint32_t scope;
        switch (dwarf_tag(&die)) {
        case DW_TAG_subprogram:
            // Even one without code may hold a local class or a lambda that has some.
            if (!dwarf_hasattr(&die, DW_AT_declaration))
                collect(scopes, ranges, &die, add_scope(scopes, ranges, &die, 0), nesting + 1);
            break;
        case DW_TAG_inlined_subroutine:
            // The linker puts a dropped function at 0, so what is inlined there looks like code.
            scope = parent ? add_scope(scopes, ranges, &die, parent) : 0;
            collect(scopes, ranges, &die, scope ? scope : parent, nesting + 1);
            break;
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
        case DW_TAG_enumeration_type:
            collect(scopes, ranges, &die, parent, nesting + 1);
            break;
        default:
            break;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left;
    const struct range *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->scope, b->scope);
}

// Ends the open ranges that stop at or before `address`; what was under them shows again.
static void close_ranges(struct debug_scopes *scopes, struct range *open, uint64_t address)
{
    while (arrlenu(open) && arrlast(open).end <= address) {
        uint64_t end = arrpop(open).end;
        end = MAXIMUM(end, arrlast(scopes->spans).start);
        arrput(scopes->spans, ((struct debug_span){end, arrlenu(open) ? arrlast(open).scope : 0}));
    }
}

void debug_scopes_init(struct debug_scopes *scopes, Dwarf_Die *unit)
{
    *scopes = (struct debug_scopes){0};
    arrput(scopes->scopes, (struct debug_scope){0});
    AUTO_ARRAY struct range *ranges = NULL;
    collect(scopes, &ranges, unit, 0, 0);
    array_sort(ranges, compare_ranges);

    AUTO_ARRAY struct range *open = NULL;
    array_each (range, ranges) {
        close_ranges(scopes, open, range->start);
        arrput(open, *range);
        arrput(scopes->spans, ((struct debug_span){range->start, range->scope}));
    }
    close_ranges(scopes, open, UINT64_MAX);
}

void debug_scopes_deinit(struct debug_scopes *scopes)
{
    arrfree(scopes->scopes);
    arrfree(scopes->spans);
}

uint32_t debug_scopes_find(const struct debug_scopes *scopes, uint64_t address)
{
    size_t count = array_count_up_to(scopes->spans, start, address);
    return count ? scopes->spans[count - 1].scope : 0;
}

bool debug_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute reference;
    return dwarf_formref_die(dwarf_attr(die, attribute, &reference), target) != NULL;
}
