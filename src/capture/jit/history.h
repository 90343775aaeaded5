// All the code that one process has said it generated, in order, and by address. A zeroed history
// is empty. Times are on CLOCK_MONOTONIC.
#pragma once

#include "base/intern.h"

enum {
    JIT_MOST_RECORDS = 8 << 20,
    JIT_MOST_CODE_BYTES = 1 << 30,
    JIT_MOST_NAME_BYTES = 1024, // longer ones are cut
};

struct jit_code {
    uint64_t start;
    uint64_t size;
    // It came to lie there at some moment between these two, which a stamp makes equal.
    uint64_t earliest_ns;
    uint64_t latest_ns;
    uint64_t load_offset;  // of its record in a jitdump; 0 in a perf map
    uint64_t lines_offset; // of its debug record, or 0
    uint32_t name;
    uint32_t next; // the number of the one before it in its bucket
};

struct jit_history {
    struct jit_code *codes; // an array. Their numbers count from 1
    struct intern_table names;
    struct map buckets; // by class of size, and start: the number of the last
    struct map freed;   // by granule of addresses: when the last code there was unloaded
    uint32_t classes;   // a bit for each that is in use
};

// Returns its number, or 0 if it is empty or could not lie in a process. Where it takes the room of
// code that was unloaded, it came no earlier than that.
uint32_t jit_history_add(struct jit_history *history, struct jit_code code, struct bytes name);
void jit_history_unload(struct jit_history *history, uint64_t start, uint64_t time_ns);
// The numbers above `after` of the codes that cover an address, as an array in order. It leaves out
// those that had surely been replaced at `from_ns`.
uint32_t *jit_history_find(const struct jit_history *history, uint64_t address, uint32_t after,
                           uint64_t from_ns);
void jit_history_deinit(struct jit_history *history);
