// The runtime as a file that a loader can open. It is built into dogfish, so it is never missing.
#pragma once

#include "base/error.h"
#include "base/reader.h"

struct runtime_library {
    char *path;
    int descriptor; // of the copy in memory that `path` leads to, or -1 for a real file
};

struct bytes runtime_library_bytes(void);
// Prefers the file that came with dogfish: other users can read that, and it outlives the recorder.
struct error *runtime_library_open(struct runtime_library *library);
void runtime_library_close(struct runtime_library *library);
