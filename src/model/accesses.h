// What the registers of samples showed of the addresses that hot instructions read and write. It
// holds no address and no data, and is of the whole recording, whatever a query filters.
#pragma once

#include <stdbool.h>

#include "base/map.h"
#include "model/ids.h"

// The line by which accesses are judged to straddle two.
enum { ACCESS_LINE_BYTES = 64 };

// How an address moves from one round of the innermost loop to the next. These numbers are in the
// file.
enum access_pace {
    PACE_UNKNOWN, // there is no loop, or the next address depends on what is in memory
    PACE_STEADY,  // by the same stride in most samples
    PACE_VARIED,
    PACE_ORDERED, // it depends on what is in memory, but goes one way as the loop goes on
    PACE_COUNT
};

// Of the samples that could be set against the latest of another thread.
struct access_sharing {
    uint64_t compared;
    uint64_t same_line;
    uint64_t same_address; // a part of the former
};

struct access_summary {
    uint64_t address; // of the instruction's first byte, as in the profile's frames
    module_id module;
    uint64_t samples;   // in which its address could be worked out
    uint64_t crossings; // those of them in which it straddled two cache lines
    // About how much memory one thread ranged over, without the large gaps; 0 where unknown. It may
    // have touched only a part of that.
    uint64_t span_bytes;
    uint8_t alignment; // the largest power of two, up to a line, that divides most of the addresses
    enum access_pace pace;
    int64_t stride_bytes; // if it is steady; the median if it is varied; else 0
    uint64_t rounds;      // about how often that loop goes round each time it runs; 0 where unknown
    struct access_sharing sharing;
};

static inline bool access_has_stride(const struct access_summary *summary)
{
    return summary->pace == PACE_STEADY || summary->pace == PACE_VARIED;
}

// A zeroed table is empty.
struct access_table {
    struct access_summary *rows; // an array. A later row replaces an earlier one of its instruction
    struct map places;
};

void access_table_add(struct access_table *table, struct access_summary summary);
// NULL for an instruction that is not hot or whose address could not be worked out, and in a
// recording without registers.
const struct access_summary *access_table_find(const struct access_table *table, module_id module,
                                               uint64_t address);
void access_table_deinit(struct access_table *table);

// Tells instructions apart, unless their addresses are beyond any that a program has.
static inline uint64_t access_key(module_id module, uint64_t address)
{
    return ((uint64_t)module << 47 | module >> 17) ^ address;
}
