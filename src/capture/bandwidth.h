// Measures the most that this machine's memory delivers: every CPU that we may use streams through
// a buffer of its own, and together those are several times as large as all caches.
#pragma once

#include "base/error.h"
#include "model/run.h"

// Of the best of a few passes. A copy counts the bytes read and those written.
struct bandwidth {
    uint64_t read_bytes_per_second;
    uint64_t copy_bytes_per_second;
    uint64_t buffer_bytes; // of all threads
    uint64_t thread_count;
};

// `machine` has the cache sizes. It loads every CPU for a moment.
struct error *bandwidth_measure(const struct run *machine, struct bandwidth *bandwidth);
