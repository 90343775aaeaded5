// The recordings that a merged profile was made of.
#pragma once

#include "model/cluster.h"

struct cluster_member {
    char *name;     // of its file; owned
    struct run run; // its own facts; owned
    host_id host;
    uint64_t start_ns; // on the time axis of the whole
    uint64_t end_ns;
    // Its processes: from the first to before the end.
    process_id first_process;
    process_id end_process;
};
