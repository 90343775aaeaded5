#include "binary/debug_catalog.h"

#include <dwarf.h>
#include <xxhash.h>

#include "base/array.h"
#include "base/sort.h"

enum {
    MAX_NESTING = 64,
    // Past this, no further unit is walked in search of a definition: about a third of a second.
    MOST_SEARCHED_ENTRIES = 2000000,
    SEED_OF_SYMBOLS = 1,
};

struct catalog_entry {
    Dwarf_Die die;
    uint32_t parent; // 1 + the entry of the namespace or class around it, or 0
    uint64_t hash;   // of its name with those
};

struct catalog_global {
    uint64_t address;
    Dwarf_Die die;
};

static uint64_t hash_of(const char *name, uint64_t seed)
{
    return XXH3_64bits_withSeed(name, strlen(name), seed);
}

static uint32_t add_entry(struct debug_catalog *catalog, Dwarf_Die *die, uint32_t parent)
{
    const char *name = dwarf_diename(die);
    uint64_t hash = hash_of(name ? name : "", parent ? catalog->entries[parent - 1].hash : 0);
    arrput(catalog->entries, ((struct catalog_entry){*die, parent, hash}));
    map_put(&catalog->rows, (uintptr_t)die->addr, arrlenu(catalog->entries));
    return (uint32_t)arrlenu(catalog->entries);
}

// Whether a location is a fixed address.
static bool debug_fixed_address(Dwarf_Attribute *location, const Dwarf_Op *operation,
                                uint64_t *address)
{
    Dwarf_Attribute indexed;
    *address = operation->number;
    return operation->atom == DW_OP_addr ||
           ((operation->atom == DW_OP_addrx || operation->atom == DW_OP_GNU_addr_index) &&
            dwarf_getlocation_attr(location, operation, &indexed) == 0 &&
            dwarf_formaddr(&indexed, address) == 0);
}

static void add_variable(struct debug_catalog *catalog, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Block block;
    Dwarf_Op *operations;
    size_t count;
    uint64_t address;
    if (dwarf_hasattr(die, DW_AT_declaration)) {
        const char *symbol = dwarf_formstring(dwarf_attr(die, DW_AT_linkage_name, &attribute));
        symbol = symbol ? symbol : dwarf_diename(die);
        if (symbol)
            map_put(&catalog->named, hash_of(symbol, SEED_OF_SYMBOLS), add_entry(catalog, die, 0));
    } else if (dwarf_formblock(dwarf_attr(die, DW_AT_location, &attribute), &block) == 0 &&
               block.length && block.data[0] != DW_OP_fbreg &&
               dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1 &&
               debug_fixed_address(&attribute, operations, &address) && address) {
        arrput(catalog->globals, ((struct catalog_global){address, *die}));
        catalog->are_globals_sorted = false;
    }
}

static void walk(struct debug_catalog *catalog, Dwarf_Die *container, uint32_t parent, int nesting)
{
    if (nesting > MAX_NESTING)
        return;
    debug_child_each(die, container)
    {
        catalog->walked_entries++;
        uint32_t row;
        switch (dwarf_tag(&die)) {
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
            row = add_entry(catalog, &die, parent);
            if (dwarf_hasattr(&die, DW_AT_byte_size) && dwarf_hasattr(&die, DW_AT_name))
                map_put(&catalog->named, catalog->entries[row - 1].hash, row);
            walk(catalog, &die, row, nesting + 1);
            break;
        case DW_TAG_namespace:
            walk(catalog, &die, add_entry(catalog, &die, parent), nesting + 1);
            break;
        case DW_TAG_typedef:
        case DW_TAG_enumeration_type:
            if (parent)
                add_entry(catalog, &die, parent);
            break;
        case DW_TAG_variable:
            add_variable(catalog, &die);
            break;
        case DW_TAG_subprogram:
        case DW_TAG_lexical_block:
        case DW_TAG_module:
        case DW_TAG_common_block:
            if (!dwarf_hasattr(&die, DW_AT_declaration))
                walk(catalog, &die, 0, nesting + 1);
            break;
        default:
            break;
        }
    }
}

static void walk_unit_of(struct debug_catalog *catalog, Dwarf_Die *die)
{
    Dwarf_Die unit;
    if (!die->addr || map_get(&catalog->units, (uintptr_t)die->cu) ||
        !dwarf_diecu(die, &unit, NULL, NULL))
        return;
    map_put(&catalog->units, (uintptr_t)die->cu, true);
    walk(catalog, &unit, 0, 0);
}

static uint32_t row_of(struct debug_catalog *catalog, Dwarf_Die *die)
{
    walk_unit_of(catalog, die);
    return (uint32_t)map_get(&catalog->rows, (uintptr_t)die->addr);
}

static void append_scope(struct debug_catalog *catalog, uint32_t row, struct buffer *text)
{
    if (!row)
        return;
    struct catalog_entry *entry = &catalog->entries[row - 1];
    append_scope(catalog, entry->parent, text);
    const char *name = dwarf_diename(&entry->die);
    // Nobody writes an inline namespace, such as std::__cxx11.
    if (name && !dwarf_hasattr(&entry->die, DW_AT_export_symbols))
        buffer_format(text, "%s::", name);
}

void debug_catalog_name(struct debug_catalog *catalog, Dwarf_Die *type, struct buffer *text)
{
    // A type unit defines its class outside the scopes in which it declares it.
    Dwarf_Attribute attribute;
    Dwarf_Die declaration = *type;
    dwarf_formref_die(dwarf_attr(type, DW_AT_specification, &attribute), &declaration);
    uint32_t row = row_of(catalog, &declaration);
    append_scope(catalog, row ? catalog->entries[row - 1].parent : 0, text);
    const char *name = dwarf_diename(type);
    buffer_append_string(text, name ? name : "");
}

bool debug_catalog_define(struct debug_catalog *catalog, Dwarf_Die *type)
{
    uint32_t row = row_of(catalog, type);
    if (!row)
        return false;
    uint64_t hash = catalog->entries[row - 1].hash;
    // C code cannot reach into a struct that its unit does not define.
    Dwarf_Die unit;
    int language = dwarf_diecu(type, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;
    if (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
        return false;
    while (!(row = (uint32_t)map_get(&catalog->named, hash)) &&
           catalog->walked_entries < MOST_SEARCHED_ENTRIES &&
           debug_info_unit(catalog->info, catalog->searched_units++, &unit))
        walk_unit_of(catalog, &unit);
    if (row)
        *type = catalog->entries[row - 1].die;
    return row;
}

bool debug_catalog_global(struct debug_catalog *catalog, Dwarf_Die *user, uint64_t address,
                          Dwarf_Die *variable, uint64_t *start)
{
    walk_unit_of(catalog, user);
    if (!catalog->are_globals_sorted)
        array_sort_by(catalog->globals, address);
    catalog->are_globals_sorted = true;
    size_t count = array_count_up_to(catalog->globals, address, address);
    if (!count || !catalog->globals)
        return false;
    *variable = catalog->globals[count - 1].die;
    *start = catalog->globals[count - 1].address;
    return true;
}

bool debug_catalog_external(struct debug_catalog *catalog, const char *symbol, Dwarf_Die *variable)
{
    uint64_t row = map_get(&catalog->named, hash_of(symbol, SEED_OF_SYMBOLS));
    if (row)
        *variable = catalog->entries[row - 1].die;
    return row;
}

void debug_catalog_deinit(struct debug_catalog *catalog)
{
    arrfree(catalog->entries);
    arrfree(catalog->globals);
    map_deinit(&catalog->rows);
    map_deinit(&catalog->named);
    map_deinit(&catalog->units);
}
