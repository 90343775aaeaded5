// Writes a profile that merger.h has made, as a file of its own.
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "model/profile.h"

// All of its frames must have names. It drops the events and the code from `profile`.
struct error *store_write_merged(int descriptor, const char *path, struct profile *profile,
                                 struct progress *progress);
