// Looks up one of the symbols that a module exports. Any thread may call.
#pragma once

#include "binary/image.h"

// Its ELF address, or 0. It takes a pass over all of them, and knows only 64-bit modules.
uint64_t exports_find(const struct image *image, const char *name);
