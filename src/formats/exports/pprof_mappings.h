// Lays the modules of a profile out in one address space, as pprof wants them. A recording keeps
// each module's own addresses, which overlap, and pprof would take one's samples for another's
// code.
#pragma once

#include "query/analysis.h"

struct pprof_placement {
    module_id module;
    uint64_t bias; // what is added to the addresses of its frames
    uint64_t start;
    uint64_t limit;
    uint64_t file_offset; // of `start`
};

// An array of the modules that have weight, with the program first. That keeps its addresses, and
// the others their low 32 bits. Where the very file is at hand, it tells the offset.
struct pprof_placement *pprof_place_modules(const struct analysis *analysis);
