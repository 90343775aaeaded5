#include "capture/runtime/stack.h"

_Static_assert(ORIGIN_KIND_COUNT <= 1 << 4 && HEAP_MAX_COUNT <= 1 << 12, "they share a key");

enum { FLAW_UNVERIFIED = 1, FLAW_ENDED_EARLY = 2, FLAW_TOO_DEEP = 4 };

static void resolve_level(struct ring_stack *stack, struct traced_code *code, size_t index)
{
    struct stacker *stacker = code->base->stacker;
    struct stack_level *level = &stack->levels[index];
    struct code_frame frame = code_frame_of(code, level->pc);
    struct stack_level caller = index ? level[-1] : (struct stack_level){0};
    if (index ? frame.traits & CODE_INFERRED && !code_is_likely_caller(code, caller.pc)
              : !(frame.traits & CODE_ROOT))
        caller = (struct stack_level){
            .node = stacker_truncated(stacker),
            .flaws = !index && frame.traits & CODE_HAS_STEP ? FLAW_ENDED_EARLY : 0};
    level->flaws = caller.flaws | (index && frame.traits & CODE_GENERATED ? FLAW_UNVERIFIED : 0);
    level->node_hash = level->hash;
    level->node = frame.traits & CODE_HIDDEN
                      ? caller.node
                      : stack_builder_node(&stacker->builder, caller.node, frame.frame);
}

uint64_t ring_stack_add_origin(struct ring_stack *stack, struct traced_code *code,
                               struct ledger *ledger, struct origin origin, uint64_t key)
{
    struct stacker *stacker = code->base->stacker;
    size_t index = stack->depth;
    while (index && stack->levels[index - 1].node_hash != stack->levels[index - 1].hash)
        index--;
    for (; index < stack->depth; index++)
        resolve_level(stack, code, index);
    struct stack_level leaf =
        stack->depth ? stack->levels[stack->depth - 1] : (struct stack_level){0};
    origin.stack =
        stack_builder_stack(&stacker->builder, leaf.node ? leaf.node : stacker_truncated(stacker));
    bool is_too_deep = leaf.flaws & FLAW_ENDED_EARLY && stack->depth >= RUNTIME_FRAMES_OF_CUT / 2;
    uint64_t known = map_pair((leaf.flaws & FLAW_UNVERIFIED) | (is_too_deep ? FLAW_TOO_DEEP : 0),
                              ledger_add_origin(ledger, origin));
    map_put(&code->origins, key, known);
    return known;
}

void ring_stack_count_flaws(uint32_t flaws, struct run *run)
{
    run->unverified += !!(flaws & FLAW_UNVERIFIED);
    run->too_deep += !!(flaws & FLAW_TOO_DEEP);
}
