// A flame graph as one SVG file, which is whole without its script. Any thread may call.
#pragma once

#include "formats/exports/export.h"

// `script` is the bundle of web/src/svg, which adds zoom and search; it may be empty.
void flame_svg_write(const struct analysis *analysis, const struct export_options *options,
                     struct bytes script, FILE *out);
