#include "walker.h"

enum { GROWTH = 8 };

static NOINLINE bool learn_pages(struct walker *walker, uint64_t address)
{
    if (address % sizeof address || !system_can_read(address))
        return false;
    uint64_t page = address / RUNTIME_PAGE_BYTES;
    walker->readable_pages[page % WALKER_PAGES] = ~page;
    return true;
}

// An unwind_read_word. Unwind data can be wrong, and must not crash the program.
INLINE bool read_carefully(const void *context, uint64_t address, uint64_t *word)
{
    struct walker *walker = (struct walker *)context;
    uint64_t page = address / RUNTIME_PAGE_BYTES;
    if (UNLIKELY((walker->readable_pages[page % WALKER_PAGES] != ~page || address % sizeof *word) &&
                 !learn_pages(walker, address)))
        return false;
    *word = *(const uint64_t *)address;
    return true;
}

// An unwind_read_word for a step that was taken before.
INLINE bool read_as_witness(const void *cursor, uint64_t address, uint64_t *word)
{
    struct witness **next_witness = (struct witness **)cursor;
    *word = *(const uint64_t *)address;
    *(*next_witness)++ = (struct witness){(const uint64_t *)address, *word};
    return true;
}

// The number of witnesses up to the last that has changed. From the leaf on, as a walk would read
// them: those beyond a changed one may no longer be mapped.
INLINE size_t count_to_change(const struct witness *witnesses, size_t count)
{
#pragma GCC unroll 8
    for (; count; count--)
        if (UNLIKELY(*witnesses[count - 1].address != witnesses[count - 1].value))
            break;
    return count;
}

// The same as unwind_step(), with the code of nearly all steps laid out apart from the rest.
INLINE bool take_step(struct unwind_rule rule, unwind_read_word *read, const void *stack,
                      struct unwind_state *state)
{
    if (LIKELY(rule.kind == UNWIND_FROM_SP))
        return unwind_step(
            (struct unwind_rule){UNWIND_FROM_SP, false, rule.fp_offset, rule.cfa_offset}, read,
            stack, state);
    bool is_taken = unwind_step(rule, read, stack, state);
    state->pc |= rule.kind == UNWIND_SIGNAL ? RUNTIME_INTERRUPTED : 0;
    return is_taken;
}

// Puts the steps of a walk on top of `kept` levels.
INLINE void keep_steps(struct walker *walker, size_t kept, size_t step_count)
{
    struct level *level = walker->levels + kept;
    walker->depth = kept + step_count;
    if (!kept) {
        struct step root = walker->steps[--step_count];
        *level++ = (struct level){root.frame, 0, unwind_rule_has_step(root.rule)};
    }
    struct witness *witnesses = walker->witnesses;
    struct witness *cursor = witnesses + level[-1].witness_count;
    bool needs_fp = level[-1].needs_fp;
    for (const struct step *first = walker->steps, *step = first + step_count; step-- > first;
         level++) {
        struct unwind_state frame = step->frame;
        level->frame = frame;
        struct unwind_rule rule = step->rule;
        // Most code uses that register for data, which changes all the time.
        if (LIKELY(!needs_fp && rule.kind == UNWIND_FROM_SP)) {
            take_step((struct unwind_rule){UNWIND_FROM_SP, .cfa_offset = rule.cfa_offset},
                      read_as_witness, &cursor, &frame);
        } else {
            rule.fp_offset = (int16_t)(needs_fp ? rule.fp_offset : 0);
            take_step(rule, read_as_witness, &cursor, &frame);
            needs_fp = unwind_rule_needs_fp(rule, needs_fp);
        }
        level->witness_count = (uint32_t)(cursor - witnesses);
        level->needs_fp = needs_fp;
    }
}

static void use_storage(struct walker *walker, char *storage, size_t capacity)
{
    walker->levels = (struct level *)storage;
    walker->steps = (struct step *)(walker->levels + capacity);
    walker->witnesses = (struct witness *)(walker->steps + capacity);
    walker->capacity = capacity;
    walker->depth = 0;
}

static bool grow(struct walker *walker)
{
    size_t capacity = walker->capacity * GROWTH;
    char *storage = capacity <= RUNTIME_MAX_FRAMES
                        ? system_map_private(capacity * WALKER_BYTES_OF_FRAME)
                        : NULL;
    if (!storage)
        return false;
    if ((char *)walker->levels != walker->first_storage)
        SYSTEM(munmap, walker->levels, walker->capacity * WALKER_BYTES_OF_FRAME);
    use_storage(walker, storage, capacity);
    return true;
}

static NOINLINE size_t walk_deeper(struct walker *walker, const struct call_frame *frame,
                                   size_t step_count)
{
    size_t kept_count =
        walker->capacity < RUNTIME_FRAMES_OF_CUT ? walker->capacity : RUNTIME_FRAMES_OF_CUT;
    walker->depth = 0;
    if (grow(walker) || step_count < kept_count)
        return walker_walk(walker, frame);
    keep_steps(walker, 0, kept_count);
    return 0;
}

static NOINLINE void renew(struct walker *walker)
{
    process_follow_loader();
    if (!walker->capacity)
        use_storage(walker, walker->first_storage, WALKER_FIRST_CAPACITY);
    uint64_t generation = process.generation;
    if (walker->client.generation != generation) {
        rules_renew(&walker->client, generation);
        walker->depth = 0;
    }
}

size_t walker_walk(struct walker *walker, const struct call_frame *frame)
{
    if (UNLIKELY(process.watch & WATCH_UNLOAD || walker->client.generation != process.generation ||
                 !walker->capacity))
        renew(walker);
    struct unwind_state state = call_frame_caller(frame);
    const struct level *levels = walker->levels;
    struct step *steps = walker->steps;
    size_t capacity = walker->capacity;
    size_t kept = walker->depth; // the walk may still join one of this many levels
    size_t step_count = 0;
    for (;;) {
        while (kept && levels[kept - 1].frame.sp < state.sp)
            kept--;
        const struct level *level = levels + kept - 1;
        if (kept && level->frame.pc == state.pc && level->frame.sp == state.sp &&
            (!level->needs_fp || level->frame.fp == state.fp)) {
            size_t changed = count_to_change(walker->witnesses, level->witness_count);
            if (!changed)
                break;
            while (levels[kept - 1].witness_count >= changed)
                kept--;
        }
        if (UNLIKELY(step_count == capacity))
            return walk_deeper(walker, frame, step_count);
        struct unwind_rule rule = rules_find(&walker->client, state);
        steps[step_count++] = (struct step){state, rule};
        if (UNLIKELY(!take_step(rule, read_carefully, walker, &state))) {
            kept = 0;
            break;
        }
    }
    if (UNLIKELY(kept + step_count > capacity))
        return walk_deeper(walker, frame, step_count);
    keep_steps(walker, kept, step_count);
    return kept;
}
