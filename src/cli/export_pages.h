// What the exports and the viewer share.
#pragma once

#include "formats/exports/export.h"

// The table of export.c.
const struct export_format *const *export_list_formats(size_t *count);

// Their scripts come with the viewer, which a build may lack.
extern const struct export_format html_export;
extern const struct export_format svg_export;
