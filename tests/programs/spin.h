// What the target programs share: a way to spend a known CPU time in a known stack.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// Marks a function that must stay a frame: not inlined, cloned or merged with its twin.
#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif

// Follows a call that would otherwise become a jump and take the caller off the stack.
#define NO_TAIL_CALL() __asm__ volatile("")

// Keeps an object, and the stores to it, that nothing reads.
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

#define CHECK(condition)        \
    do {                        \
        if (!(condition)) {     \
            perror(#condition); \
            abort();            \
        }                       \
    } while (0)

#ifndef DEFAULT_SPIN_US
#define DEFAULT_SPIN_US 250000
#endif

FRAME __attribute__((unused)) static long long thread_cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

// The loops are macros so that their time belongs to the function and the line that use them.

// Some tens of microseconds: long enough to make a clock call negligible.
#define BURN()                                    \
    do {                                          \
        for (int turn = 0; turn < 100000; turn++) \
            __asm__ volatile("");                 \
    } while (0)

// The head of a loop that runs for a CPU time: `for (CPU_TIME_US(1000)) ...`.
#define CPU_TIME_US(duration_us)                        \
    long long end_us = thread_cpu_us() + (duration_us); \
    thread_cpu_us() < end_us;

#define SPIN_US(duration_us)           \
    do {                               \
        for (CPU_TIME_US(duration_us)) \
            BURN();                    \
    } while (0)

#define SPIN() SPIN_US(DEFAULT_SPIN_US)

static inline long number_argument(int argc, char **argv, int index, long fallback)
{
    return index < argc ? strtol(argv[index], NULL, 10) : fallback;
}
