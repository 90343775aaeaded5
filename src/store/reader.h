// Loads a recording. It trusts nothing in the file: every id in the profile that it returns is in
// range, so later passes need no checks.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"
#include "model/profile.h"

// Reads up to the last whole, sound chunk into an empty profile; `damage` says why it stopped
// early, and `run.complete` is then false. Works on pipes. `path` is for messages.
struct error *store_read(int descriptor, const char *path, struct progress *progress,
                         struct profile *profile);
// The same in steps, for a pipe that may hold something else. `head` starts empty.
struct error *store_read_head(int descriptor, const char *path, struct buffer *head);
bool store_recognizes(struct bytes head);
struct error *store_read_rest(int descriptor, struct bytes head, const char *path,
                              struct progress *progress, struct profile *profile);

// Follows a file that is still being written. It borrows the descriptor and the profile, whose
// samples may be dropped between calls.
struct store_reader;

struct error *store_reader_create(int descriptor, const char *path, struct profile *profile,
                                  struct store_reader **reader);
// Reads the whole chunks that have come since the last call.
void store_reader_catch_up(struct store_reader *reader);
void store_reader_destroy(struct store_reader *reader);
