// The functions and inlined calls of one DWARF unit, indexed by address. libdw's own search finds
// nothing under LTO and walks the whole unit for each address, so the unit is walked once here.
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

struct debug_scope {
    Dwarf_Die die;
    uint32_t parent; // the scope that this one is inlined into, or 0
};

struct debug_span {
    uint64_t start;
    uint32_t scope; // 0 where no function is
};

struct debug_scopes {
    struct debug_scope *scopes; // row 0 is unused
    struct debug_span *spans;   // sorted; each lasts until the next
};

void debug_scopes_init(struct debug_scopes *scopes, Dwarf_Die *unit);
void debug_scopes_deinit(struct debug_scopes *scopes);
// The innermost scope at `address`, or 0.
uint32_t debug_scopes_find(const struct debug_scopes *scopes, uint64_t address);
// The DIE that an abstract origin or specification refers to.
bool debug_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
