// The hooks of malloc and its kin, and of C++'s operators.
#include <errno.h>
#include <link.h>

#include "mappings.h"
#include "next.h"
#include "sampler.h"
#include "writer.h"

static struct sampled_set sampled;

// One of the allocator's functions may call another through our hook, and the block must then be
// recorded once. A flag around the call would not do, as an exception may leave it.
static __thread struct {
    uint64_t count;
    const void *last;
    const void *being_released;
} recorded;

struct mark {
    uint64_t count;
    uint64_t bytes_left;
};

INLINE struct mark mark_now(void)
{
    return (struct mark){recorded.count, sampler_bytes_left};
}

INLINE void note_block(enum runtime_op op, void *block, size_t size, const struct call_frame *frame)
{
    if (!block || !sampler_picks(&sampled, (uint64_t)block, size))
        return;
    if (process.follows_glibc)
        mappings_check_break(frame);
    if (mappings_is_chunk(block))
        mappings_put_chunk(RUNTIME_MAP, block, frame);
    writer_put(op, (uint64_t)block, size, frame);
    recorded.count++;
    recorded.last = block;
}

static NOINLINE void note_other_block(enum runtime_op op, void *block, size_t size,
                                      const struct call_frame *frame)
{
    note_block(op, block, size, frame);
}

// For a block from a call that began at `mark`.
INLINE void *note_once(enum runtime_op op, void *block, size_t size, struct mark mark,
                       const struct call_frame *frame)
{
    bool was_seen = sampler_bytes_left != mark.bytes_left ||
                    (recorded.count != mark.count && recorded.last == block);
    if (!was_seen && !sampler_skips(size))
        note_other_block(op, block, size, frame);
    KEEP_FRAME();
    return block;
}

// Returns what `call` does.
#define NOTED(op, size, call)                          \
    ({                                                 \
        struct mark mark = mark_now();                 \
        void *fresh = process_start() ? (call) : NULL; \
        note_once(op, fresh, size, mark, THIS_FRAME);  \
    })

INLINE bool is_release_plain(const void *block)
{
    return LIKELY(!(atomic_load_explicit(&process.watch, memory_order_relaxed) |
                    sampled_may_hold(&sampled, (uint64_t)block)) &&
                  *process.loader_state != RT_DELETE);
}

// Returns whether it was recorded.
INLINE bool note_release(enum runtime_op op, void *block, const struct call_frame *frame)
{
    if (UNLIKELY(*process.loader_state == RT_DELETE || process.watch & WATCH_UNLOAD))
        process_follow_loader();
    if (!block || block == recorded.being_released || !sampler_releases(&sampled, (uint64_t)block))
        return false;
    writer_put(op, (uint64_t)block, 0, frame);
    if (mappings_is_chunk(block))
        mappings_put_chunk(RUNTIME_UNMAP, block, frame);
    return true;
}

// The two busiest hooks build no frame unless they record: they jump to these, or to the allocator.

static NOINLINE void *traced_malloc(size_t size)
{
    void *block = process_start() ? next.malloc(size) : NULL;
    note_block(RUNTIME_MALLOC, block, size, THIS_FRAME);
    KEEP_FRAME();
    return block;
}

static NOINLINE void traced_free(void *block)
{
    if (!process_start())
        return;
    note_release(RUNTIME_FREE, block, THIS_FRAME);
    next.free(block);
    if (process.follows_glibc)
        mappings_check_break(THIS_FRAME);
    KEEP_FRAME();
}

EXPORT void *malloc(size_t size)
{
    return sampler_skips(size) ? next.malloc(size) : traced_malloc(size);
}

EXPORT void free(void *block)
{
    if (is_release_plain(block))
        next.free(block);
    else
        traced_free(block);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return NOTED(RUNTIME_CALLOC, count * size, next.calloc(count, size));
}

static NOINLINE void *traced_realloc(void *old, size_t size, const struct call_frame *frame)
{
    if (!process_start())
        return NULL;
    bool is_recorded = note_release(size ? RUNTIME_RESIZE : RUNTIME_FREE, old, frame);
    struct mark mark = mark_now();
    recorded.being_released = old;
    void *block = next.realloc(old, size);
    recorded.being_released = NULL;
    if (is_recorded && size && !block) {
        if (process.sample_bytes)
            sampled_add(&sampled, (uint64_t)old);
        writer_put(RUNTIME_RESIZE_FAILED, (uint64_t)old, 0, frame);
        if (mappings_is_chunk(old))
            mappings_put_chunk(RUNTIME_MAP, old, frame);
    }
    return note_once(RUNTIME_REALLOC, block, size, mark, frame);
}

INLINE void *resize(void *old, size_t size, const struct call_frame *frame)
{
    struct mark mark = mark_now();
    void *block = is_release_plain(old)
                      ? note_once(RUNTIME_REALLOC, next.realloc(old, size), size, mark, frame)
                      : traced_realloc(old, size, frame);
    KEEP_FRAME();
    return block;
}

EXPORT void *realloc(void *old, size_t size)
{
    return resize(old, size, THIS_FRAME);
}

EXPORT void *reallocarray(void *old, size_t count, size_t size)
{
    if (!__builtin_mul_overflow(count, size, &size))
        return resize(old, size, THIS_FRAME);
    errno = ENOMEM;
    return NULL;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return NOTED(RUNTIME_ALIGNED, size, next.aligned_alloc(alignment, size));
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    return NOTED(RUNTIME_ALIGNED, size, next.memalign(alignment, size));
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    int error = ENOMEM;
    NOTED(RUNTIME_ALIGNED, size,
          (error = next.posix_memalign(block, alignment, size)) ? NULL : *block);
    return error;
}

EXPORT void *valloc(size_t size)
{
    return NOTED(RUNTIME_ALIGNED, size, next.valloc(size));
}

EXPORT void *pvalloc(size_t size)
{
    return NOTED(RUNTIME_ALIGNED, size, next.pvalloc(size));
}

static NOINLINE char *traced_strndup(const char *text, size_t most)
{
    return NOTED(RUNTIME_MALLOC, strnlen(text, most) + 1, next.strndup(text, most));
}

EXPORT char *strdup(const char *text)
{
    process_start();
    return next.is_allocators_own.strdup ? traced_strndup(text, PTRDIFF_MAX) : next.strdup(text);
}

EXPORT char *strndup(const char *text, size_t most)
{
    process_start();
    return (next.is_allocators_own.strndup ? traced_strndup : next.strndup)(text, most);
}

static NOINLINE void *traced_new(size_t size, size_t second, size_t third, __typeof__(_Znwm) *real)
{
    return NOTED(RUNTIME_NEW, size, real(size, second, third));
}

static NOINLINE void traced_delete(void *block, size_t second, size_t third,
                                   __typeof__(_ZdlPv) *real)
{
    note_release(RUNTIME_FREE, block, THIS_FRAME);
    recorded.being_released = block;
    real(block, second, third);
    recorded.being_released = NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being defined
#define DEFINE_NEW(name)                                                                \
    void *name(size_t size, size_t second, size_t third)                                \
    {                                                                                   \
        process_start();                                                                \
        return next.is_allocators_own.name ? traced_new(size, second, third, next.name) \
                                           : next.name(size, second, third);            \
    }
#define DEFINE_DELETE(name)                                          \
    void name(void *block, size_t second, size_t third)              \
    {                                                                \
        process_start();                                             \
        if (next.is_allocators_own.name && !is_release_plain(block)) \
            traced_delete(block, second, third, next.name);          \
        else                                                         \
            next.name(block, second, third);                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

EACH_NEW(DEFINE_NEW)
EACH_DELETE(DEFINE_DELETE)
