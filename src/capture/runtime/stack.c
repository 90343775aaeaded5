#include "capture/runtime/stack.h"

_Static_assert(ORIGIN_KIND_COUNT <= 1 << 4 && HEAP_MAX_COUNT <= 1 << 12, "they share a key");

enum { FLAW_UNVERIFIED = 1, FLAW_ENDED_EARLY = 2, FLAW_TOO_DEEP = 4, FLAW_OVER_DEPTH = 8 };

void ring_stack_forget_nodes(struct ring_stack *stack)
{
    array_clear(stack->resolved);
    stack->resolved_depth = 0;
}

void ring_stack_deinit(struct ring_stack *stack)
{
    arrfree(stack->pcs);
    arrfree(stack->resolved);
}

// `caller` is NULL at the root.
static void resolve_level(struct traced_code *code, const struct resolved_level *caller,
                          uint64_t pc, struct resolved_level *level)
{
    struct stacker *stacker = code->base->stacker;
    struct code_frame frame = code_frame_of(code, pc);
    *level =
        caller ? (struct resolved_level){pc, caller->pc, caller->node, caller->node, caller->flaws}
               : (struct resolved_level){pc};
    if (caller ? frame.traits & CODE_INFERRED && !code_is_likely_caller(code, caller->pc)
               : !(frame.traits & CODE_ROOT)) {
        level->node = stacker_truncated(stacker);
        level->flaws = !caller && frame.traits & CODE_HAS_STEP ? FLAW_ENDED_EARLY : 0;
    }
    level->flaws |= caller && frame.traits & CODE_GENERATED ? FLAW_UNVERIFIED : 0;
    if (!(frame.traits & CODE_HIDDEN))
        level->node = stack_builder_node(&stacker->builder, level->node, frame.frame);
}

static void resolve(struct ring_stack *stack, struct traced_code *code)
{
    if (stack->generation != code->generation) {
        ring_stack_forget_nodes(stack);
        stack->generation = code->generation;
    }
    for (size_t i = stack->resolved_depth; i < stack->depth; i++) {
        bool is_new = i == arrlenu(stack->resolved);
        if (is_new)
            arrput(stack->resolved, (struct resolved_level){0});
        struct resolved_level *level = &stack->resolved[i];
        if (is_new || level->pc != stack->pcs[i] ||
            (i && (level->caller != level[-1].node || level->caller_pc != level[-1].pc)))
            resolve_level(code, i ? level - 1 : NULL, stack->pcs[i], level);
    }
    stack->resolved_depth = stack->depth;
}

// How many levels at the root the run's `stack_depth` leaves out.
static size_t count_cut_levels(const struct ring_stack *stack, struct traced_code *code)
{
    uint64_t room = code->base->stacker->builder.profile->run.stack_depth;
    if (!room)
        return 0;
    for (size_t count = stack->depth; count > 0; count--)
        if (!(code_frame_of(code, stack->pcs[count - 1]).traits & CODE_HIDDEN) && room-- == 0)
            return count;
    return 0;
}

static struct resolved_level resolve_leaf(struct ring_stack *stack, struct traced_code *code)
{
    size_t cut = count_cut_levels(stack, code);
    if (!cut) {
        resolve(stack, code);
        return stack->depth ? stack->resolved[stack->depth - 1] : (struct resolved_level){0};
    }
    struct resolved_level level = {stack->pcs[cut - 1],
                                   .node = stacker_truncated(code->base->stacker),
                                   .flaws = FLAW_OVER_DEPTH};
    for (size_t i = cut; i < stack->depth; i++) {
        struct resolved_level caller = level;
        resolve_level(code, &caller, stack->pcs[i], &level);
    }
    return level;
}

uint64_t ring_stack_add_origin(struct ring_stack *stack, struct traced_code *code,
                               struct ledger *ledger, struct origin origin)
{
    struct stacker *stacker = code->base->stacker;
    struct resolved_level leaf = resolve_leaf(stack, code);
    origin.stack =
        stack_builder_stack(&stacker->builder, leaf.node ? leaf.node : stacker_truncated(stacker));
    bool is_too_deep = leaf.flaws & FLAW_ENDED_EARLY && stack->depth >= RUNTIME_FRAMES_OF_CUT / 2;
    uint64_t known = map_pair((leaf.flaws & (FLAW_UNVERIFIED | FLAW_OVER_DEPTH)) |
                                  (is_too_deep ? FLAW_TOO_DEEP : 0),
                              ledger_add_origin(ledger, origin));
    map_put(&code->origins, ring_stack_key(stack->hash, origin), known);
    return known;
}

void ring_stack_count_flaws(uint32_t flaws, struct run *run)
{
    run->unverified += !!(flaws & FLAW_UNVERIFIED);
    run->over_depth += !!(flaws & FLAW_OVER_DEPTH);
    run->too_deep += !!(flaws & FLAW_TOO_DEEP);
}
