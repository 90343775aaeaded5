// Finds a Go program's table of functions, and the runtime's record of the module, without symbols.
#pragma once

#include "binary/image.h"

enum go_format { GO_1_16, GO_1_18, GO_1_20 };

struct go_module {
    enum go_format format;
    uint64_t table;  // its ELF address
    uint64_t record; // that of the runtime's `moduledata`, or 0
};

bool go_module_find(const struct image *image, struct go_module *module);
// The pointer at an ELF address, as the loader would leave it at a bias of 0.
uint64_t go_module_pointer(const struct image *image, uint64_t address);
