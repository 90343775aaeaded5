/* What a program can tell dogfish, from C or C++, with nothing to link.
 *
 * An allocator of your own reports its blocks, and `dogfish record --preset malloc` then shows each
 * pool as a heap of its own. A pool is known by the text of its name, of up to 63 bytes.
 *
 *     DOGFISH_ALLOC("particles", block, size);   after it has handed out a block
 *     DOGFISH_FREE("particles", block);          before it takes one back
 *     DOGFISH_FREE_ALL("particles");             before it takes back all, as an arena does
 *
 * Any thread may use them. Without dogfish each costs a load and a branch, and leaves errno alone.
 * With -DDOGFISH_DISABLE they are no code at all, and their arguments are not evaluated.
 *
 * This file is part of dogfish, under the MIT licence.
 */
#ifndef DOGFISH_H
#define DOGFISH_H

#if defined(DOGFISH_DISABLE) || !defined(__linux__) || !defined(__GNUC__)

#define DOGFISH_ALLOC(pool, block, size) ((void)sizeof(!(pool) + !(block) + !(size)))
#define DOGFISH_FREE(pool, block) ((void)sizeof(!(pool) + !(block)))
#define DOGFISH_FREE_ALL(pool) ((void)sizeof(!(pool)))

#else

#define DOGFISH_ALLOC(pool, block, size) DOGFISH_REPORT_(DOGFISH_ALLOC_, pool, block, size)
#define DOGFISH_FREE(pool, block) DOGFISH_REPORT_(DOGFISH_FREE_, pool, block, 0)
#define DOGFISH_FREE_ALL(pool) DOGFISH_REPORT_(DOGFISH_FREE_ALL_, pool, NULL, 0)

/* The rest is no part of the interface, but programs that were built with it must keep working. */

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

#endif
#endif
