/* Part of dogfish.h: reports the blocks of a pool to the runtime of a malloc trace. */
#pragma once

#include <errno.h>
#include <stddef.h>

enum { DOGFISH_ALLOC_, DOGFISH_FREE_, DOGFISH_FREE_ALL_, DOGFISH_POOL_QUERY_ = 0x0d06f154 };

typedef void dogfish_pool_hook_(int event, const char *pool, const volatile void *block,
                                size_t size);

#ifdef __cplusplus
extern "C"
#endif
    size_t
    dogfish_confstr_(int name, void *value, size_t size) __asm__("confstr");

/* Some linkers settle a weak symbol before the runtime can define it. So the runtime answers a
 * question to confstr, which libc alone rejects. */
__attribute__((noinline, cold, unused)) static dogfish_pool_hook_ *dogfish_ask_for_pool_hook_(void)
{
    dogfish_pool_hook_ *hook = NULL;
    int saved_errno = errno;
    dogfish_confstr_(DOGFISH_POOL_QUERY_, &hook, sizeof hook);
    errno = saved_errno;
    return hook;
}

static __inline__ dogfish_pool_hook_ *dogfish_find_pool_hook_(void)
{
    static dogfish_pool_hook_ *hook;
    static int state; /* 0 unknown, 1 absent, 2 present */
    int known = __atomic_load_n(&state, __ATOMIC_ACQUIRE);
    if (__builtin_expect(known == 1, 1))
        return NULL;
    if (!known) {
        dogfish_pool_hook_ *found = dogfish_ask_for_pool_hook_();
        __atomic_store_n(&hook, found, __ATOMIC_RELAXED);
        __atomic_store_n(&state, found ? 2 : 1, __ATOMIC_RELEASE);
    }
    return __atomic_load_n(&hook, __ATOMIC_RELAXED);
}

/* The empty statement at the end rules out a tail call, which would drop the caller's frame. */
#define DOGFISH_REPORT_(event, pool, block, size)                               \
    do {                                                                        \
        const char *dogfish_pool_ = (pool);                                     \
        const volatile void *dogfish_block_ = (block);                          \
        size_t dogfish_size_ = (size);                                          \
        dogfish_pool_hook_ *dogfish_hook_ = dogfish_find_pool_hook_();          \
        if (dogfish_hook_) {                                                    \
            dogfish_hook_(event, dogfish_pool_, dogfish_block_, dogfish_size_); \
            __asm__ __volatile__("");                                           \
        }                                                                       \
    } while (0)
