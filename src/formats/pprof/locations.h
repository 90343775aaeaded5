// Turns the locations of a pprof file into frames: by the names that it has for them, or else by
// looking into their binaries. One thread at a time.
#pragma once

#include "formats/input/importer.h"
#include "formats/pprof/tables.h"

// What the file's `drop_frames` makes of a location.
enum pprof_dropping {
    PPROF_KEPT,
    PPROF_ENDS_STACK, // a function that is inlined in it goes, with all that it calls
    PPROF_DROPPED,
};

struct pprof_location {
    frame_id frame;
    enum pprof_dropping dropping;
};

// Fills an array, as in the table.
struct error *pprof_read_locations(struct pprof_tables *tables, struct importer *importer,
                                   struct pprof_location **locations);
