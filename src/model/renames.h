// Generated code is named after its samples are written: runtimes buffer what they say of it, and
// one address holds different code in each process and at each time. So stacks have the bare
// address, and a rename says which frame that stood for.
#pragma once

#include "base/map.h"
#include "model/ids.h"

struct profile;

// For its pid and frame, it replaces what earlier rows say of `since_ns` and later.
struct rename {
    uint32_t pid;
    frame_id frame;
    frame_id meant;
    uint64_t since_ns; // since the start, before anything was dropped
};

// What all renames so far come to. A zeroed table is empty.
struct rename_table {
    struct map by_frame;       // by pid and frame: an index into `timelines`, plus 1
    struct rename **timelines; // arrays, each in order of time
};

void rename_table_add(struct rename_table *table, struct rename rename);
// The frame that was meant, which may be `frame` itself.
frame_id rename_table_find(const struct rename_table *table, uint32_t pid, frame_id frame,
                           uint64_t time_ns);
void rename_table_deinit(struct rename_table *table);

// Gives each sample, span and block of a whole profile the stack that was meant, and empties the
// renames.
void renames_apply(struct profile *profile);
