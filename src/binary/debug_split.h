// Leads libdw to the .dwo file of a unit that was built with -gsplit-dwarf. One thread at a time.
#pragma once

#include <elfutils/libdw.h>

#include "binary/image.h"

// The other half of a skeleton unit, or else `unit` itself. `elf` is libdw's handle of `image`.
Dwarf_Die debug_split_body(const struct image *image, Elf *elf, Dwarf_Die unit);
