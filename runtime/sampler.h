// Picks the allocations to record: all of them, or those that a random byte falls in, one in
// `sample_bytes` on average. It remembers the picked blocks, so that only their ends are recorded.
#pragma once

#include "process.h"

enum { SAMPLED_BUCKETS = 1 << 16, SAMPLED_WAYS = 8 };

// Keys are addresses, or anything else but 0 that tells a block.
struct sampled_set {
    _Atomic uint8_t counts[SAMPLED_BUCKETS];              // small enough to stay in a cache
    _Atomic uint64_t keys[SAMPLED_WAYS][SAMPLED_BUCKETS]; // so that few keys touch few pages
};

// Up to the next byte that is picked. It is 0 before the first, and if all are.
extern HIDDEN __thread uint64_t sampler_bytes_left;

// Passes over a block that is surely not picked. Else it must be given to sampler_picks().
INLINE bool sampler_skips(uint64_t size)
{
    // An empty block must have a chance too.
    if (UNLIKELY(size + 1 >= sampler_bytes_left))
        return false;
    sampler_bytes_left -= size + 1;
    return true;
}

bool sampler_draw(struct sampled_set *set, uint64_t key, uint64_t size);

INLINE bool sampler_picks(struct sampled_set *set, uint64_t key, uint64_t size)
{
    return LIKELY(!process.sample_bytes && process_state() == RUNTIME_RECORDING) ||
           sampler_draw(set, key, size);
}

// Neighbouring blocks have neighbouring buckets.
INLINE size_t sampled_bucket(uint64_t key)
{
    return (key >> 7 ^ key >> 23) % SAMPLED_BUCKETS;
}

INLINE uint8_t sampled_may_hold(const struct sampled_set *set, uint64_t key)
{
    return atomic_load_explicit(&set->counts[sampled_bucket(key)], memory_order_relaxed);
}

void sampled_add(struct sampled_set *set, uint64_t key);
bool sampled_remove(struct sampled_set *set, uint64_t key);

// Whether the end of this block is to be recorded. The recorder ignores one that it does not know.
INLINE bool sampler_releases(struct sampled_set *set, uint64_t key)
{
    enum runtime_state state = process_state();
    return (state == RUNTIME_RECORDING || state == RUNTIME_PAUSED) &&
           (LIKELY(!process.sample_bytes) ||
            (sampled_may_hold(set, key) && sampled_remove(set, key)));
}
