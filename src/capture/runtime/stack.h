// A ring's last stack, which each record changes near its leaf. A stack is known again by a hash of
// its pcs, and only a new one is turned into nodes.
#pragma once

#include "capture/runtime/code.h"
#include "capture/runtime/ledger.h"

struct stack_level {
    uint64_t pc;
    uint64_t hash; // of the pcs from the root to here
    // What was last worked out at this depth, which is often wanted again.
    uint64_t node_hash;
    node_id node;
    uint32_t flaws;
};

// Zeroed, it is empty.
struct ring_stack {
    struct stack_level *levels; // an array, of which `depth` are in use
    size_t depth;
};

// Keeps that many levels, and makes room for more. Returns false if it cannot be.
static inline bool ring_stack_cut(struct ring_stack *stack, size_t kept, size_t more)
{
    if (kept > stack->depth || kept + more > RUNTIME_MAX_FRAMES)
        return false;
    while (arrlenu(stack->levels) < kept + more)
        arrput(stack->levels, (struct stack_level){0});
    stack->depth = kept;
    return true;
}

// The same pcs may be other code in another generation.
static inline uint64_t ring_stack_hash(const struct ring_stack *stack,
                                       const struct traced_code *code)
{
    return stack->depth ? stack->levels[stack->depth - 1].hash : rule_table_mix(~code->generation);
}

// For ring_stack_origin(): the origin, with the stack's flaws above it.
uint64_t ring_stack_add_origin(struct ring_stack *stack, struct traced_code *code,
                               struct ledger *ledger, struct origin origin, uint64_t key);
void ring_stack_count_flaws(uint32_t flaws, struct run *run);

// The row of `origin` with this stack in it.
static inline origin_id ring_stack_origin(struct ring_stack *stack, struct traced_code *code,
                                          struct ledger *ledger, struct origin origin)
{
    uint64_t rest =
        map_pair(origin.thread, (uint32_t)origin.cpu << 16 | origin.heap << 4 | origin.kind);
    uint64_t key = ring_stack_hash(stack, code) ^ rule_table_mix(rest);
    uint64_t known = map_get(&code->origins, key);
    if (!known)
        known = ring_stack_add_origin(stack, code, ledger, origin, key);
    if (known >> 32)
        ring_stack_count_flaws((uint32_t)(known >> 32), &ledger->profile->run);
    return (origin_id)known;
}
