#include "rules.h"

#include <string.h>

volatile struct rule_entry rule_cache[RULE_CACHE_ENTRIES];

void rules_renew(struct rule_client *client, uint64_t generation)
{
    client->generation = generation;
    client->salt = rule_table_mix(generation);
    memset(client->ranges, 0, sizeof client->ranges);
}

bool rules_ask(struct rule_client *client, struct unwind_state frame)
{
    struct runtime_shared *shared = process.shared;
    struct runtime_ring *ring = client->ring;
    if (!shared)
        return false;
    ring->question = (struct runtime_question){frame, client->generation};
    uint32_t number = ++ring->asked;
    shared->asking[client->ring_number / 64] |= UINT64_C(1) << client->ring_number % 64;
    process_call_recorder(shared);
    for (uint32_t answered; (answered = ring->answered) != number;)
        if (!process_wait(shared, &ring->answered, answered))
            return false;
    return true;
}

static const struct runtime_range *find_range(const struct rule_client *client, uint64_t address)
{
    for (size_t i = 0; i < KNOWN_RANGES; i++)
        if (address - client->ranges[i].start < client->ranges[i].size)
            return &client->ranges[i];
    return NULL;
}

uint64_t rules_fetch(struct rule_client *client, uint64_t pc, uint64_t sp, uint64_t fp)
{
    const struct runtime_shared *shared = process.shared;
    uint64_t address = pc & ~RUNTIME_INTERRUPTED;
    const struct runtime_range *range = find_range(client, address);
    uint64_t bits = 0;
    if (range && shared) {
        uint64_t key = rule_table_key(range->space, address - range->bias, address == pc);
        bits = rule_table_find(&shared->recorder.rules, key).bits;
    }
    if (!bits) {
        if (!rules_ask(client, (struct unwind_state){pc, sp, fp}))
            return (union packed_rule){{.kind = UNWIND_UNKNOWN}}.bits;
        bits = client->ring->rule;
        if (!range && client->ring->range.size)
            client->ranges[client->next_range++ % KNOWN_RANGES] = client->ring->range;
    }
    volatile struct rule_entry *entry = rules_cache_entry(pc);
    entry->rule = bits;
    entry->check = pc ^ client->salt ^ bits;
    return bits;
}
