#include "walker.h"

enum { GROWTH = 8 };

struct walk {
    struct walker *walker;
    struct unwind_state state;
    // Most code uses that register for data, which changes all the time. So the word that it came
    // from becomes a witness only once a step uses it.
    uint64_t fp_address;
    struct level *next_level;
    struct witness *next_witness;
};

INLINE uint64_t word_at(uint64_t address)
{
    return *(const uint64_t *)address;
}

// For the step from the newest level.
INLINE void add_witness(struct walk *walk, uint64_t address)
{
    size_t steps = (size_t)(walk->next_level - walk->walker->new_levels);
    *walk->next_witness++ = (struct witness){address, word_at(address), steps};
}

// An unwind_read_word.
INLINE bool read_word(const void *context, uint64_t address, uint64_t *word)
{
    struct walk *walk = (struct walk *)context;
    if (!readable_has(&walk->walker->readable, address))
        return false;
    *word = word_at(address);
    if (word == &walk->state.fp)
        walk->fp_address = address;
    else if (word != &walk->state.pc)
        add_witness(walk, address);
    return true;
}

INLINE bool take_step(struct walk *walk)
{
    struct unwind_state *state = &walk->state;
    struct unwind_rule rule = rules_find(&walk->walker->client, *state);
    // What a signal interrupted may be on a stack that is gone by the next walk. Its level gets the
    // sp of the one before, where its pc is never found.
    uint64_t sp =
        UNLIKELY(state->pc & RUNTIME_INTERRUPTED) && walk->next_level != walk->walker->new_levels
            ? walk->next_level[-1].sp
            : state->sp;
    *walk->next_level++ = (struct level){sp, state->pc};
    // Nearly all steps, apart from the rest so that their code is short.
    if (LIKELY(rule.kind == UNWIND_FROM_SP))
        return unwind_step(
            (struct unwind_rule){UNWIND_FROM_SP, false, rule.fp_offset, rule.cfa_offset}, read_word,
            walk, state);
    // The levels that are kept for the next walk must lie in order, on one stack.
    if (rule.kind == UNWIND_ACROSS_FP)
        return false;
    if (rule.kind == UNWIND_FROM_FP || rule.kind == UNWIND_THROUGH_FP)
        add_witness(walk, walk->fp_address);
    bool is_taken = unwind_step(rule, read_word, walk, state);
    state->pc |= unwind_rule_returns(rule) ? 0 : RUNTIME_INTERRUPTED;
    return is_taken;
}

// How many of the first levels the walk can still join, now that it has come to the last of them:
// all, if nothing has changed. It reads from the leaf on, as a walk would, since the words beyond a
// changed one may no longer be mapped.
INLINE size_t check_levels(const struct walk *walk, size_t count)
{
    struct walker *walker = walk->walker;
    const struct level *levels = walker->levels;
#pragma GCC unroll 4
    for (const struct level *level = levels + count - 1; level != levels; level--)
        if (UNLIKELY(word_at(level[-1].sp - sizeof(uint64_t)) != level[-1].pc))
            return (size_t)(level - levels);

    struct witness *first = walker->witnesses, *end = first + walker->witness_count;
    while (end != first && end[-1].level >= count)
        end--;
    walker->witness_count = (size_t)(end - first);
    // The frames that held the frame pointer are gone, and new ones hold it now.
    for (struct witness *next = end; next != first && next[-1].address < walk->state.sp; next--)
        next[-1].address = walk->fp_address;
    for (; end != first; end--)
        if (UNLIKELY(word_at(end[-1].address) != end[-1].value))
            return end[-1].level;
    return count;
}

// Puts the new levels on top of `kept` old ones.
INLINE size_t keep_walk(const struct walk *walk, size_t kept)
{
    struct walker *walker = walk->walker;
    const struct level *first = walker->new_levels;
    struct level *level = walker->levels + kept;
    for (const struct level *new = walk->next_level; new != first; new --)
        *level++ = (struct level){new[-1].sp, new[-1].pc};
    size_t depth = walker->depth = (size_t)(level - walker->levels);
    size_t count = kept ? walker->witness_count : 0;
    for (const struct witness *new = walk->next_witness; new != walker->new_witnesses; new --)
        walker->witnesses[count++] =
            (struct witness){new[-1].address, new[-1].value, depth - new[-1].level};
    walker->witness_count = count;
    return kept;
}

static void use_storage(struct walker *walker, char *storage, size_t capacity)
{
    walker->levels = (struct level *)storage;
    walker->new_levels = walker->levels + capacity;
    walker->witnesses = (struct witness *)(walker->new_levels + capacity);
    walker->new_witnesses = walker->witnesses + WALKER_WITNESSES_OF_STEP * capacity;
    walker->capacity = capacity;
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

// Walks again with more room, or else keeps only the levels nearest to the leaf.
static NOINLINE size_t walk_deeper(struct walk walk, const struct call_frame *frame)
{
    struct walker *walker = walk.walker;
    size_t most =
        walker->capacity < RUNTIME_FRAMES_OF_CUT ? walker->capacity : RUNTIME_FRAMES_OF_CUT;
    bool has_enough = walk.next_level >= walker->new_levels + most;
    walker_forget(walker);
    if (grow(walker) || !has_enough)
        return walker_walk(walker, frame);
    walk.next_level = walker->new_levels + most;
    while (walk.next_witness != walker->new_witnesses && walk.next_witness[-1].level > most)
        walk.next_witness--;
    return keep_walk(&walk, 0);
}

static NOINLINE void renew(struct walker *walker)
{
    process_follow_loader();
    if (!walker->capacity)
        use_storage(walker, walker->first_storage, WALKER_FIRST_CAPACITY);
    uint64_t generation = process.generation;
    if (walker->client.generation != generation) {
        rules_renew(&walker->client, generation);
        walker_forget(walker);
    }
}

size_t walker_walk(struct walker *walker, const struct call_frame *frame)
{
    if (UNLIKELY(process.watch & WATCH_UNLOAD || walker->client.generation != process.generation ||
                 !walker->capacity))
        renew(walker);
    struct walk walk = {walker, call_frame_caller(frame), (uint64_t)&frame->caller_fp,
                        walker->new_levels, walker->new_witnesses};
    const struct level *levels = walker->levels;
    const struct level *new_end = walker->new_levels + walker->capacity;
    const struct level *old_end = levels + walker->depth; // the walk may join a level before it
    for (;;) {
        while (old_end != levels && old_end[-1].sp < walk.state.sp)
            old_end--;
        if (old_end != levels && old_end[-1].pc == walk.state.pc &&
            old_end[-1].sp == walk.state.sp) {
            size_t count = (size_t)(old_end - levels);
            size_t kept = check_levels(&walk, count);
            if (kept == count)
                return UNLIKELY(walk.next_level + kept > new_end) ? walk_deeper(walk, frame)
                                                                  : keep_walk(&walk, kept);
            old_end = levels + kept;
        }
        if (UNLIKELY(walk.next_level == new_end))
            return walk_deeper(walk, frame);
        if (UNLIKELY(!take_step(&walk)))
            return keep_walk(&walk, 0);
    }
}
