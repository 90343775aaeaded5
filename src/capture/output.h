// The file that a recording goes to. Only its owner can read it, as it holds source and addresses.
// Only a recording or an empty file is replaced, and only once the new one has really begun.
#pragma once

#include "base/error.h"

struct output {
    int descriptor;
    char *path;
    char *provisional_path; // removed unless the output is kept; NULL for a pipe or /dev/null
};

// A file name without its suffix, for free().
char *output_stem(const char *title);
// Without a `path`, picks a new name in this folder from `title`.
struct error *output_open(const char *path, const char *title, struct output *output);
// Whether a recording at `path` would go where `descriptor` writes.
bool output_would_mix_with(const char *path, int descriptor);
struct error *output_keep(struct output *output);
void output_close(struct output *output);
