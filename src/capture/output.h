// The file that a recording, or something made from one, goes to. It is private as in
// base/private_file.h, since it holds source and addresses. It replaces another only once it is
// kept.
#pragma once

#include "base/error.h"

struct output {
    int descriptor;
    char *path;
    char *provisional_path; // removed unless the output is kept; NULL if it is written in place
};

// A file name without its suffix, for free().
char *output_stem(const char *title);
// Without a `path`, picks a new name in this folder from `title`. Only a recording or an empty
// file is replaced.
struct error *output_open(const char *path, const char *title, struct output *output);
// For an export or counts, which replace any file, and may go to a terminal or to /dev/stdout.
struct error *output_open_any(const char *path, struct output *output);
// Whether a recording at `path` would go where `descriptor` writes.
bool output_would_mix_with(const char *path, int descriptor);
struct error *output_keep(struct output *output);
void output_close(struct output *output);
