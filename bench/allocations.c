// Prints the wall and CPU time of a malloc with its free, in ns, under 30 frames.
//   bench_allocations sites|paths THREADS COUNT
// With `sites`, 64 call sites take turns at the end of one chain of calls. With `paths`, every
// frame differs from the time before, among 64 chains.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { DEPTH = 30, WAYS = 64, MOST_THREADS = 64 };

#define FUNCTION static __attribute__((noinline)) void
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_WAY(X) \
    EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5) EIGHT(X, 6) EIGHT(X, 7) EIGHT(X, 8)

#define DEFINE_WAY(n)                          \
    FUNCTION site_##n(void)                    \
    {                                          \
        void *block = malloc((size_t)8 * (n)); \
        KEEP(block);                           \
        free(block);                           \
        KEEP(0);                               \
    }                                          \
    FUNCTION path_##n(int depth)               \
    {                                          \
        if (depth > 1)                         \
            path_##n(depth - 1);               \
        else                                   \
            site_##n();                        \
        KEEP(0);                               \
    }
#define LIST_SITE(n) site_##n,
#define LIST_PATH(n) path_##n,

EACH_WAY(DEFINE_WAY)

static void (*const sites[])(void) = {EACH_WAY(LIST_SITE)};
static void (*const paths[])(int) = {EACH_WAY(LIST_PATH)};
static long count;

static size_t way_of(long turn)
{
    return (size_t)((unsigned long)turn * 0x9e3779b97f4a7c15U >> 32) % WAYS;
}

FUNCTION descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        for (long turn = 0; turn < count; turn++)
            sites[way_of(turn)]();
    KEEP(0);
}

static void *run(void *mode)
{
    if (strcmp(mode, "sites") == 0)
        descend(DEPTH - 1);
    else
        for (long turn = 0; turn < count; turn++)
            paths[way_of(turn)](DEPTH - 1);
    return NULL;
}

static double now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argument_count, char **arguments)
{
    long thread_count = argument_count == 4 ? atol(arguments[2]) : 0;
    if (thread_count < 1 || thread_count > MOST_THREADS)
        return 2;
    count = atol(arguments[3]);
    pthread_t threads[MOST_THREADS];
    double start_ns = now_ns(CLOCK_MONOTONIC), start_cpu_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID);
    for (long i = 1; i < thread_count; i++)
        pthread_create(&threads[i], NULL, run, arguments[1]);
    run(arguments[1]);
    for (long i = 1; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    printf("ns %.1f %.1f\n", (now_ns(CLOCK_MONOTONIC) - start_ns) / (double)count,
           (now_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns) / (double)(count * thread_count));
    return 0;
}
