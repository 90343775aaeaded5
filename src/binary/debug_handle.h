// Gives libdw a file to read: with its sections expanded, and with the file that dwz has moved
// shared entries to. One thread at a time.
#pragma once

#include <elfutils/libdw.h>

#include "binary/image.h"

struct debug_handle {
    const struct image *image; // borrowed
    Elf *elf;
    Dwarf *dwarf;
    struct buffer *expanded_sections; // an array
    bool has_locations;               // their sections are expanded
    struct image *shared_image;
    struct debug_handle *shared;
};

// Returns NULL if `image` has no DWARF. May be called once for an image.
struct debug_handle *debug_handle_open(const struct image *image);
void debug_handle_close(struct debug_handle *handle);
// Call it before asking libdw where a variable lies.
void debug_handle_need_locations(struct debug_handle *handle);
