// Which unit of a module's DWARF describes an address. One thread at a time.
#pragma once

#include <elfutils/libdw.h>

#include "binary/image.h"

struct unit_range {
    uint64_t start;
    uint64_t end;
    Dwarf_Off header;
};

struct debug_units {
    const struct image *image; // borrowed, as is `dwarf`
    Dwarf *dwarf;
    struct unit_range *ranges; // an array, in order of address
    Dwarf_Die *all;            // an array; one that cannot be read has no `addr`
    bool is_complete;          // until then, `all` is empty and `ranges` may lack some
    Dwarf_Off last_header;
    Dwarf_Die last;
};

void debug_units_init(struct debug_units *units, const struct image *image, Dwarf *dwarf);
void debug_units_deinit(struct debug_units *units);
// Visits every unit, which takes longer than most recordings need for all their lookups.
void debug_units_complete(struct debug_units *units);
bool debug_units_find(struct debug_units *units, uint64_t address, Dwarf_Die *unit);
