#include "sampler.h"

// In the count of a bucket that once had no room: from then on it may hold any key.
enum { OVERFLOWED = 0x80 };

__thread uint64_t sampler_bytes_left;

// SplitMix64. The clock keeps threads and forked children apart.
static uint64_t next_random(void)
{
    static __thread uint64_t state;
    uint64_t bits = state += 0x9e3779b97f4a7c15U + (cycles_read() ^ (uint64_t)&state);
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

// An exponential variate with a mean of 1, in units of 2^-24, by von Neumann's comparisons: it
// needs no logarithm, and leaves the program's floating-point flags alone.
static uint64_t next_exponential(void)
{
    for (uint64_t whole = 0;; whole++) {
        uint64_t first = next_random();
        bool is_odd_run = true;
        for (uint64_t last = first, next; (next = next_random()) < last; last = next)
            is_odd_run = !is_odd_run;
        if (is_odd_run)
            return whole << 24 | first >> 40;
    }
}

static uint64_t next_gap(void)
{
    return (next_exponential() * process.sample_bytes >> 24) + 1;
}

bool sampler_draw(struct sampled_set *set, uint64_t key, uint64_t size)
{
    enum runtime_state state = process_state();
    if (state == RUNTIME_ENDED && !process_is_recorder_alive())
        sampler_bytes_left = UINT64_MAX;
    if (state == RUNTIME_ENDED || !process.sample_bytes)
        return false;
    if (!sampler_bytes_left) {
        sampler_bytes_left = next_gap();
        if (sampler_skips(size))
            return false;
    }
    sampler_bytes_left = next_gap();
    if (state == RUNTIME_RECORDING)
        sampled_add(set, key);
    return state == RUNTIME_RECORDING;
}

void sampled_add(struct sampled_set *set, uint64_t key)
{
    size_t bucket = sampled_bucket(key);
    for (size_t way = 0; way < SAMPLED_WAYS; way++) {
        uint64_t empty = 0;
        if (atomic_compare_exchange_strong(&set->keys[way][bucket], &empty, key)) {
            set->counts[bucket]++;
            return;
        }
    }
    set->counts[bucket] |= OVERFLOWED;
}

bool sampled_remove(struct sampled_set *set, uint64_t key)
{
    size_t bucket = sampled_bucket(key);
    for (size_t way = 0; way < SAMPLED_WAYS; way++) {
        uint64_t expected = key;
        if (set->keys[way][bucket] == key &&
            atomic_compare_exchange_strong(&set->keys[way][bucket], &expected, 0)) {
            set->counts[bucket]--;
            return true;
        }
    }
    return set->counts[bucket] & OVERFLOWED;
}
