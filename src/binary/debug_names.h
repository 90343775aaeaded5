// What DWARF calls a function, in the languages where that says more than a plain symbol does.
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

// "geo::Shape::area", "heat::relax::sweep" or "-[Shape draw]" for the DIE of a function, for
// free(). NULL in other languages, and if it has no name. In C++ and Rust, scopes are left to the
// linkage name if there is one.
char *debug_scoped_name(Dwarf_Die *function, bool has_linkage_name);
