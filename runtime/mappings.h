// Records the memory that comes straight from the kernel. The hooks of mmap and brk see the
// program's calls and those of other allocators, but glibc's malloc makes its own unseen: these
// are told from what it returns.
#pragma once

#include "process.h"

extern void *__curbrk; // 0 until libc has first asked
extern HIDDEN _Atomic uint64_t mappings_known_break;

void mappings_start(void);
void mappings_put_break(const struct call_frame *frame);
void mappings_put_chunk(enum runtime_op op, const void *block, const struct call_frame *frame);

// After a call that may have moved the break.
INLINE void mappings_check_break(const struct call_frame *frame)
{
    if (UNLIKELY((uint64_t)__curbrk !=
                 atomic_load_explicit(&mappings_known_break, memory_order_relaxed)))
        mappings_put_break(frame);
}

// The two words before a block of glibc's: how far into its mapping they lie, and the size from
// there with flags in its low bits.
INLINE const size_t *mappings_chunk_of(const void *block)
{
    __asm__("" : "+r"(block)); // the compiler would take them for out of bounds
    return (const size_t *)block - 2;
}

// Whether glibc gave a block a mapping of its own.
INLINE bool mappings_is_chunk(const void *block)
{
    enum { IS_MMAPPED = 2 };
    return UNLIKELY(process.follows_glibc && mappings_chunk_of(block)[1] & IS_MMAPPED);
}
