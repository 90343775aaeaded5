// A tiny program, for the formats whose addresses mean nothing without one.
#pragma once

#include "binary/image.h"
#include "formats/recording.h"

struct specimen_call {
    uint64_t return_address;
    uint64_t callee;
};

struct specimen {
    struct image *image;
    const struct image_section *code;
    struct specimen_call *calls; // an array
    struct open_options options; // with which it is found, by its build id or as the binary
};

// It lasts as long as the process.
const struct specimen *specimen_get(void);
