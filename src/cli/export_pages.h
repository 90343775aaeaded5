// The exports that a browser opens. Their scripts come with the viewer, which a build may lack.
#pragma once

#include "formats/exports/export.h"

extern const struct export_format html_export;
extern const struct export_format svg_export;
