// What DWARF has no links for: the scope around a type, the definition of a type that is only
// declared, and the variable at an address. Each unit is walked once, when it is first needed. One
// thread at a time.
#pragma once

#include "base/buffer.h"
#include "binary/debug_entries.h"

// Set the first member, and zero the rest.
struct debug_catalog {
    struct debug_info *info;
    struct catalog_entry *entries;  // an array
    struct map rows;                // 1 + the entry, by the address of its DIE
    struct map named;               // the same for definitions and variables, by a hash of the name
    struct map units;               // those that were walked
    struct catalog_global *globals; // an array
    bool are_globals_sorted;
    size_t searched_units;
    size_t walked_entries;
};

void debug_catalog_deinit(struct debug_catalog *catalog);
// Appends the name of a type with its namespaces and classes.
void debug_catalog_name(struct debug_catalog *catalog, Dwarf_Die *type, struct buffer *text);
// Replaces the declaration of a class with its definition, if one is found.
bool debug_catalog_define(struct debug_catalog *catalog, Dwarf_Die *type);
// The last variable that starts at or before `address`, of the unit of `user` and those seen
// before.
bool debug_catalog_global(struct debug_catalog *catalog, Dwarf_Die *user, uint64_t address,
                          Dwarf_Die *variable, uint64_t *start);
// A variable that one of those units only declares.
bool debug_catalog_external(struct debug_catalog *catalog, const char *symbol, Dwarf_Die *variable);
