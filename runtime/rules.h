// Unwind rules by runtime address. The process has a cache of them. Behind that is the table that
// all processes share, by module, and behind that the recorder, which is asked and waited for.
#pragma once

#include "process.h"

enum { RULE_CACHE_ENTRIES = 1 << 14, KNOWN_RANGES = 16 };

// What one thread needs to get more. Set `ring` and its number, and zero the rest.
struct rule_client {
    struct runtime_ring *ring;
    uint32_t ring_number;
    uint32_t next_range;
    uint64_t generation;
    uint64_t salt; // of the cache's keys in that generation
    struct runtime_range ranges[KNOWN_RANGES];
};

extern HIDDEN volatile struct rule_entry rule_cache[RULE_CACHE_ENTRIES];

// Forgets all that was known of an earlier generation.
void rules_renew(struct rule_client *client, uint64_t generation);
// Returns false if the recorder is gone.
bool rules_ask(struct rule_client *client, struct unwind_state frame);
uint64_t rules_fetch(struct rule_client *client, uint64_t pc, uint64_t sp, uint64_t fp);

// Each step of a walk waits for this, so it is one mask and a scaled address. No call is shorter
// than two bytes.
INLINE volatile struct rule_entry *rules_cache_entry(uint64_t pc)
{
    uint64_t word = pc & (2 * RULE_CACHE_ENTRIES - 2);
    return (volatile struct rule_entry *)((volatile uint64_t *)rule_cache + word);
}

// The frame's pc may have RUNTIME_INTERRUPTED.
INLINE struct unwind_rule rules_find(struct rule_client *client, struct unwind_state frame)
{
    volatile struct rule_entry *entry = rules_cache_entry(frame.pc);
    uint64_t bits = entry->rule;
    if (UNLIKELY((entry->check ^ bits) != (frame.pc ^ client->salt)))
        bits = rules_fetch(client, frame.pc, frame.sp, frame.fp);
    return (union packed_rule){.bits = bits}.rule;
}
