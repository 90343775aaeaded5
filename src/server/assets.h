// The files of the page, which are built into the binary.
#pragma once

#include "base/reader.h"

struct asset {
    const char *name;
    const char *type;
    const uint8_t *start;
    const uint8_t *end;
};

// NULL if there is none. The page itself has the empty name.
const struct asset *assets_find(const char *name);
// Empty if there is none.
struct bytes assets_bytes(const char *name);
