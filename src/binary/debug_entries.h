// The entries of a module's DWARF, for the files that read its types and variables. One thread at a
// time.
#pragma once

#include <elfutils/libdw.h>

#include "binary/debug_info.h"

// Call before a location list is read.
void debug_info_need_locations(struct debug_info *info);
// The function that is not inlined, if `address` is in the same unit as `neighbour`.
bool debug_info_function_at(struct debug_info *info, uint64_t address, uint64_t neighbour,
                            Dwarf_Die *function);
// False past the last unit. One that cannot be read has no `addr`.
bool debug_info_unit(struct debug_info *info, size_t index, Dwarf_Die *unit);
// The file of a declaration that the code at `user` refers to, or NULL.
const char *debug_info_declared_at(struct debug_info *info, uint64_t user, Dwarf_Die *die,
                                   uint32_t *line);

// `fallback` where it is missing, or no constant.
static inline uint64_t debug_number(Dwarf_Die *die, unsigned name, uint64_t fallback)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : fallback;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is being declared
#define debug_child_each(child, parent)                                              \
    for (Dwarf_Die child, *more = dwarf_child(parent, &child) ? NULL : &child; more; \
         more = dwarf_siblingof(&child, &child) ? NULL : more)
// NOLINTEND(bugprone-macro-parentheses)
