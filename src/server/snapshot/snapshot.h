// The viewer and its answers about one query, as a single HTML file that needs no server.
// web/src/snapshot reads what this writes.
#pragma once

#include "formats/exports/export.h"

// As `write` of a struct export_format. The analysis must be of a `struct recording`.
struct error *snapshot_write(const struct analysis *analysis, const struct export_options *options,
                             FILE *out);
