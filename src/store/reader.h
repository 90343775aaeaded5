// Loads a recording. It trusts nothing in the file: every id in the profile that it returns is in
// range, so later passes need no checks.
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "model/profile.h"

// Reads up to the last whole, sound chunk into an empty profile; `damage` says why it stopped
// early, and `run.complete` is then false. Works on pipes. `path` is for messages.
struct error *store_read(int descriptor, const char *path, struct profile *profile);

enum { STORE_HEAD_BYTES = 8 };

// `read` does as file_read_fully().
struct store_source {
    ssize_t (*read)(void *context, void *data, size_t size);
    void *context;
};

// The same from any source of bytes.
struct error *store_read_from(struct store_source source, const char *path,
                              struct profile *profile);
// By its first STORE_HEAD_BYTES.
bool store_recognizes(struct bytes head);

// Follows a file that is still being written. It borrows the descriptor and the profile, whose
// samples may be dropped between calls.
struct store_reader;

struct error *store_reader_create(int descriptor, const char *path, struct profile *profile,
                                  struct store_reader **reader);
// Reads the whole chunks that have come since the last call.
void store_reader_catch_up(struct store_reader *reader);
void store_reader_destroy(struct store_reader *reader);
