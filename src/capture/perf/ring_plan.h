// Sizes the rings of a recorder, which may share its machine with those of other ranks.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RING_PAGE_BYTES = 4096, SMALLEST_RING_BYTES = 8192 };

// Powers of two. A rank is mostly bound to a few CPUs, its home, but it may leave them.
struct ring_sizes {
    size_t home_bytes;
    size_t away_bytes; // 0 for no rings there
};

// What one of `ranks` recorders can lock so that all fit. The user has `shared_bytes` for all,
// which the first to come use up, and each process `own_bytes` beyond that.
uint64_t ring_plan_share(uint64_t shared_bytes, uint64_t own_bytes, uint32_t ranks);
// The same for this process; UINT64_MAX where the kernel sets it no limit.
uint64_t ring_plan_share_here(uint32_t ranks);
// The rings for the CPU times of threads that go with rings of those sizes.
struct ring_sizes ring_plan_clocks(struct ring_sizes sizes);
// The largest that fit `budget_bytes` with those and the control pages, and else the smallest.
struct ring_sizes ring_plan_fit(size_t wanted_bytes, size_t home_count, size_t away_count,
                                uint64_t budget_bytes);
