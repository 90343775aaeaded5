// The files of presets/, which are built into the program.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct built_in_preset {
    const char *name;
    const uint8_t *start;
    const uint8_t *end;
};

extern const struct built_in_preset built_in_presets[];
extern const size_t built_in_preset_count;
