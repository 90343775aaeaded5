// A ring's last stack, which each record changes near its leaf. A stack is known again by a hash of
// its pcs, and only a new one is turned into nodes.
#pragma once

#include "capture/runtime/code.h"
#include "capture/runtime/ledger.h"

// What was last worked out at one depth, which is often wanted again.
struct resolved_level {
    uint64_t pc;
    uint64_t caller_pc;
    node_id caller;
    node_id node;
    uint32_t flaws;
};

// Zeroed, it is empty.
struct ring_stack {
    uint64_t *pcs; // an array, of which `depth` are in use
    size_t depth;
    uint64_t hash;                   // its keeper's
    struct resolved_level *resolved; // an array
    size_t resolved_depth;           // so many are surely of this stack
    uint64_t generation;             // of the code that they are of
};

// Keeps that many frames, and returns where more go. The keeper has checked both counts.
static inline uint64_t *ring_stack_change(struct ring_stack *stack, size_t kept, size_t more)
{
    if (arrlenu(stack->pcs) <= kept + more)
        arrsetlen(stack->pcs, kept + more + 1);
    stack->depth = kept + more;
    stack->resolved_depth = MINIMUM(stack->resolved_depth, kept);
    return stack->pcs + kept;
}

void ring_stack_forget_nodes(struct ring_stack *stack);
void ring_stack_deinit(struct ring_stack *stack);

// In the code's `origins`.
static inline uint64_t ring_stack_key(uint64_t hash, struct origin origin)
{
    return hash ^ rule_table_mix(map_pair(origin.thread, (uint32_t)origin.cpu << 16 |
                                                             origin.heap << 4 | origin.kind));
}

// For ring_stack_origin(): the origin, with the stack's flaws above it.
uint64_t ring_stack_add_origin(struct ring_stack *stack, struct traced_code *code,
                               struct ledger *ledger, struct origin origin);
void ring_stack_count_flaws(uint32_t flaws, struct run *run);

// The row of `origin` with this stack in it.
static inline origin_id ring_stack_origin(struct ring_stack *stack, struct traced_code *code,
                                          struct ledger *ledger, struct origin origin)
{
    uint64_t known = map_get(&code->origins, ring_stack_key(stack->hash, origin));
    if (!known)
        known = ring_stack_add_origin(stack, code, ledger, origin);
    if (known >> 32)
        ring_stack_count_flaws((uint32_t)(known >> 32), &ledger->profile->run);
    return (origin_id)known;
}
