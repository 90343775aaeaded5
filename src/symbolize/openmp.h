// clang calls an OpenMP region `.omp_outlined..7`, which tells neither its function nor which of
// that function's regions it is. The code that starts the region tells both.
#pragma once

#include "binary/debug_info.h"
#include "binary/symbols.h"

// Gives each such region whose start is found the symbol that gcc would have given it. `debug_info`
// may be NULL.
void openmp_name_regions(struct symbol_table *table, const struct image *image,
                         struct debug_info *debug_info);
