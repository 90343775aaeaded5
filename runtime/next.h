// The functions that the program would call without us.
#pragma once

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "system.h"

// libc has all of these.
#define EACH_NEXT(X)      \
    X(malloc)             \
    X(free)               \
    X(calloc)             \
    X(realloc)            \
    X(aligned_alloc)      \
    X(memalign)           \
    X(posix_memalign)     \
    X(valloc)             \
    X(pvalloc)            \
    X(mmap)               \
    X(munmap)             \
    X(mremap)             \
    X(brk)                \
    X(sbrk)               \
    X(execve)             \
    X(execveat)           \
    X(execvpe)            \
    X(fexecve)            \
    X(posix_spawn)        \
    X(posix_spawnp)       \
    X(system)             \
    X(popen)              \
    X(pthread_setname_np) \
    X(prctl)              \
    X(confstr)

// These usually call malloc or free, and are then left to do so. Some allocators have their own.
#define EACH_NEW(X)                       \
    X(_Znwm)                              \
    X(_Znam)                              \
    X(_ZnwmRKSt9nothrow_t)                \
    X(_ZnamRKSt9nothrow_t)                \
    X(_ZnwmSt11align_val_t)               \
    X(_ZnamSt11align_val_t)               \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
    X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define EACH_DELETE(X)                     \
    X(_ZdlPv)                              \
    X(_ZdaPv)                              \
    X(_ZdlPvm)                             \
    X(_ZdaPvm)                             \
    X(_ZdlPvRKSt9nothrow_t)                \
    X(_ZdaPvRKSt9nothrow_t)                \
    X(_ZdlPvSt11align_val_t)               \
    X(_ZdaPvSt11align_val_t)               \
    X(_ZdlPvmSt11align_val_t)              \
    X(_ZdaPvmSt11align_val_t)              \
    X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
#define EACH_WRAPPER(X) EACH_NEW(X) EACH_DELETE(X) X(strdup) X(strndup)

// C++'s operators take up to two more words, in registers, which are passed on whether they are
// there or not.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define DECLARE_NEW(name) EXPORT void *name(size_t size, size_t second, size_t third);
#define DECLARE_DELETE(name) EXPORT void name(void *block, size_t second, size_t third);
EACH_NEW(DECLARE_NEW)
EACH_DELETE(DECLARE_DELETE)

#define NEXT_MEMBER(name) __typeof__(name) *name;
#define OWN_MEMBER(name) bool name;
// NOLINTEND(bugprone-macro-parentheses)

struct next {
    EACH_NEXT(NEXT_MEMBER)
    EACH_WRAPPER(NEXT_MEMBER)
    struct {
        EACH_WRAPPER(OWN_MEMBER)
    } is_allocators_own;
    // Not that of a sanitizer, or of a library that fakes the time. It may be NULL.
    __typeof__(clock_gettime) *libc_clock_gettime;
};

extern HIDDEN struct next next;

struct allocator_facts {
    bool is_glibc;
    bool is_hidden_by_program; // whose executable defines malloc, and so does not call ours
};

// Our malloc must fail meanwhile, which the loader copes with. So the allocator is not entered
// before its time, and its heap is as it would be without us.
struct allocator_facts next_find_all(void);
