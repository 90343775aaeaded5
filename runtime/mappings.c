#include "mappings.h"

#include <stdarg.h>

#include "next.h"
#include "writer.h"

_Atomic uint64_t mappings_known_break;

static void put(enum runtime_op op, uint64_t start, uint64_t size, const struct call_frame *frame)
{
    enum runtime_state state = process_state();
    bool is_new = op == RUNTIME_MAP || op == RUNTIME_BREAK;
    if (state == RUNTIME_RECORDING || (state == RUNTIME_PAUSED && !is_new))
        writer_put(op, start, size, frame);
}

static void put_pages(enum runtime_op op, const void *start, size_t size,
                      const struct call_frame *frame)
{
    if (size && (uint64_t)start % RUNTIME_PAGE_BYTES == 0)
        put(op, (uint64_t)start, (size + RUNTIME_PAGE_BYTES - 1) & -(size_t)RUNTIME_PAGE_BYTES,
            frame);
}

void mappings_start(void)
{
    mappings_known_break = (uint64_t)SYSTEM(brk, 0);
}

void mappings_put_break(const struct call_frame *frame)
{
    uint64_t now = (uint64_t)__curbrk;
    uint64_t before = now ? atomic_exchange(&mappings_known_break, now) : 0;
    if (now > before)
        put(RUNTIME_BREAK, before, now - before, frame);
    if (now < before)
        put(RUNTIME_UNMAP, now, before - now, frame);
}

void mappings_put_chunk(enum runtime_op op, const void *block, const struct call_frame *frame)
{
    enum { FLAG_BITS = 7 };
    const size_t *chunk = mappings_chunk_of(block);
    put_pages(op, (const char *)chunk - chunk[0], chunk[0] + (chunk[1] & ~(size_t)FLAG_BITS),
              frame);
}

EXPORT void *mmap(void *wanted, size_t size, int protection, int flags, int descriptor,
                  off_t offset)
{
    process_start();
    void *start = next.mmap(wanted, size, protection, flags, descriptor, offset);
    if (start != MAP_FAILED && flags & (MAP_ANONYMOUS | MAP_FIXED))
        put_pages(flags & MAP_ANONYMOUS ? RUNTIME_MAP : RUNTIME_UNMAP, start, size, THIS_FRAME);
    return start;
}

EXPORT void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));

EXPORT int munmap(void *start, size_t size)
{
    process_start();
    put_pages(RUNTIME_UNMAP, start, size, THIS_FRAME);
    return next.munmap(start, size);
}

EXPORT void *mremap(void *start, size_t size, size_t new_size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
    va_end(rest);
    process_start();
    put_pages(RUNTIME_MOVE, start, size, THIS_FRAME);
    void *moved = next.mremap(start, size, new_size, flags, wanted);
    if (moved == MAP_FAILED || flags & MREMAP_DONTUNMAP)
        put_pages(RUNTIME_MOVE_FAILED, start, size, THIS_FRAME);
    if (moved != MAP_FAILED && size)
        put_pages(RUNTIME_MOVED, moved, new_size, THIS_FRAME);
    return moved;
}

// What glibc's malloc did to the break meanwhile is not this caller's doing.
static void catch_up(void)
{
    process_start();
    if (!process.follows_glibc && __curbrk)
        mappings_known_break = (uint64_t)__curbrk;
}

EXPORT int brk(void *end)
{
    catch_up();
    int result = next.brk(end);
    mappings_check_break(THIS_FRAME);
    return result;
}

EXPORT void *sbrk(intptr_t change)
{
    catch_up();
    void *start = next.sbrk(change);
    mappings_check_break(THIS_FRAME);
    return start;
}
