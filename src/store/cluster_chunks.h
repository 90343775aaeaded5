// How the hosts and members of a merged file are encoded and checked.
#pragma once

#include "store/format.h"

enum { CLUSTER_CHUNK_COUNT = 2 };

extern const struct chunk_type cluster_chunks[CLUSTER_CHUNK_COUNT];

// After the last chunk that could be read: makes the members fit the processes.
void cluster_chunks_finish(struct profile *profile);
