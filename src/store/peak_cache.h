// The peak memory bandwidth of the machines that this user has measured, kept in their cache
// folder. A machine is its host name, CPU model and CPU count, as a run has them.
#pragma once

#include "base/error.h"
#include "model/run.h"

// Bytes a second, or 0.
uint64_t peak_cache_find(const struct run *machine);
// `path` is set, for free(), if it is known.
struct error *peak_cache_save(const struct run *machine, uint64_t bytes_per_second, char **path);
