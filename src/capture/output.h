// The file that a recording, or something made from one, goes to. It is private as in
// base/private_file.h, since it holds source and addresses. Until it is kept it is a draft, which
// replaces nothing, and has no name where the file system allows that.
#pragma once

#include <stdio.h>

#include "base/error.h"

struct output {
    int descriptor;
    char *path;             // a new name can change until it is kept
    char *provisional_path; // of a draft that has a name; removed unless the output is kept
    bool is_nameless;
    char *stem; // of a new name
    bool is_copy;
};

// A file name without its suffix, for free().
char *output_stem(const char *title);
// Without a `path`, picks a new name in this folder from `title`. Only a recording or an empty
// file is replaced.
struct error *output_open(const char *path, const char *title, struct output *output);
// The same for a name that others are told in advance: a new one is taken at once by an empty file.
struct error *output_claim(const char *path, const char *title, struct output *output);
// "game.dogfish" gives "game-save-1.dogfish", or the next that is free.
struct error *output_open_copy(const char *original, struct output *output);
// For an export or counts, which replace any file, and may go to a terminal or to /dev/stdout.
struct error *output_open_any(const char *path, struct output *output);
// For fclose(), which leaves the output open.
struct error *output_open_stream(const struct output *output, FILE **stream);
// Whether a recording at `path` would go where `descriptor` writes.
bool output_would_mix_with(const char *path, int descriptor);
// False once it is kept, and for what is written in place, such as a pipe.
bool output_is_draft(const struct output *output);
struct error *output_keep(struct output *output);
void output_close(struct output *output);

// Whether it is "-" or /dev/stdout. To open that anew would lose the position of a file behind it.
bool output_is_standard(const char *path);
