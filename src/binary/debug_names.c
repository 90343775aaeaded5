#include "binary/debug_names.h"

#include <dwarf.h>

#include "base/openmp_name.h"
#include "base/text.h"
#include "binary/debug_scopes.h"

enum { MAX_REFERENCES = 8 };

// Moves `die` to its child that is, or holds, the DIE at `offset`.
static bool descend_towards(Dwarf_Die *die, Dwarf_Off offset)
{
    if (dwarf_child(die, die) != 0)
        return false;
    for (Dwarf_Die next; dwarf_siblingof(die, &next) == 0 && dwarf_dieoffset(&next) <= offset;)
        *die = next;
    return true;
}

static const char *container_name(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    switch (dwarf_tag(die)) {
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return name ? name : "{lambda}";
    case DW_TAG_module:
    case DW_TAG_subprogram:
    case DW_TAG_enumeration_type:
        return name;
    default:
        return NULL;
    }
}

// Appends what holds the function's declaration, each followed by `::`.
static void append_scopes(struct buffer *text, Dwarf_Die *function)
{
    Dwarf_Die declaration = *function;
    for (int i = 0; i < MAX_REFERENCES; i++)
        if (!debug_follow(&declaration, DW_AT_abstract_origin, &declaration) &&
            !debug_follow(&declaration, DW_AT_specification, &declaration))
            break;

    Dwarf_Off offset = dwarf_dieoffset(&declaration);
    Dwarf_Die die;
    if (!dwarf_diecu(&declaration, &die, NULL, NULL))
        return;
    while (descend_towards(&die, offset) && dwarf_dieoffset(&die) < offset) {
        const char *part = container_name(&die);
        if (part)
            buffer_format(text, "%s::", part);
    }
}

static char *name_cpp(Dwarf_Die *function, const char *name, bool has_linkage_name)
{
    struct buffer text = {0};
    // The name of an OpenMP region is its symbol.
    if (!has_linkage_name && !openmp_is_region(name))
        append_scopes(&text, function);
    buffer_append_string(&text, name);
    return buffer_take_text(&text);
}

static char *name_fortran(Dwarf_Die *function, const char *name)
{
    if (strstr(name, "_MOD_"))
        return memory_copy_string(name);
    struct buffer text = {0};
    append_scopes(&text, function);
    // A region lies in its procedure, which has a better name than the symbol in the region's.
    const char *region = strstr(name, "._omp_");
    if (region && text.size)
        text.size -= strlen("::");
    buffer_append_string(&text, region && text.size ? region : name);
    return buffer_take_text(&text);
}

char *debug_scoped_name(Dwarf_Die *function, bool has_linkage_name)
{
    const char *name = dwarf_diename(function);
    Dwarf_Die unit;
    if (!name || !dwarf_diecu(function, &unit, NULL, NULL))
        return NULL;
    if (text_starts_with(name, "-[") || text_starts_with(name, "+["))
        return memory_copy_string(name);
    switch (dwarf_srclang(&unit)) {
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case DW_LANG_ObjC_plus_plus:
    case DW_LANG_Rust:
        return name_cpp(function, name, has_linkage_name);
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
        return name_fortran(function, name);
    default:
        return NULL;
    }
}
