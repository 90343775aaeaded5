// The runtime as a file that a loader can open. It is built into dogfish, so it is never missing.
#pragma once

#include "base/reader.h"
#include "base/user.h"

struct runtime_library {
    char *path;
    int descriptor; // of the copy in memory that `path` leads to, or -1 for a real file
    pid_t keeper;   // holds that copy for another user; or 0
    int leash;      // the keeper ends when this is closed
};

struct bytes runtime_library_bytes(void);
// Prefers the file that came with dogfish: other users can read that, and it outlives the recorder.
// `user` runs the command, and is NULL for our own.
struct error *runtime_library_open(const struct user_account *user,
                                   struct runtime_library *library);
void runtime_library_close(struct runtime_library *library);
