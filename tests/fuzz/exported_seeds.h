// Seeds for the formats that dogfish writes as well as reads.
#pragma once

#include "formats/exports/export.h"

// Adds the exports of a few small profiles. They are not compressed.
void exported_seeds_add(const struct export_format *format);
