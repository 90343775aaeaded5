// System calls that keep errno, are no cancellation points, and go through nobody's hook.
#pragma once

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "abi/runtime.h"
#include "x86_64.h"

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define NOINLINE __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Returns the result, or the negated error number.
#define SYSTEM(...) SYSTEM_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_PADDED(name, a, b, c, d, e, f, ...) \
    system_call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

// Zeroed memory that a forked child finds zeroed again, or NULL.
static inline void *system_map_private(size_t size)
{
    long block = SYSTEM(mmap, 0, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    return block < 0 || SYSTEM(madvise, block, size, MADV_WIPEONFORK) < 0 ? NULL : (void *)block;
}

static inline uint64_t system_timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline uint64_t system_now_ns(void)
{
    struct timespec now = {0};
    SYSTEM(clock_gettime, CLOCK_MONOTONIC, &now);
    return system_timespec_ns(now);
}
