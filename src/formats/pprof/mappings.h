// Turns the mappings of a pprof file into modules, and finds the binaries of those that it has left
// without names. One thread at a time.
#pragma once

#include "binary/image.h"
#include "formats/input/importer.h"
#include "formats/pprof/tables.h"

struct pprof_mapping {
    module_id module;
    uint64_t bias; // a runtime address less the module's
};

struct pprof_mappings {
    struct pprof_mapping *rows; // an array, as in the table
    struct map images;          // by module; owned
};

// `lacks_names` is by row. Deinit the mappings after an error too.
struct error *pprof_mappings_init(struct pprof_mappings *mappings, struct pprof_tables *tables,
                                  const bool *lacks_names, struct importer *importer);
void pprof_mappings_deinit(struct pprof_mappings *mappings);
