// Faults that show in a recording as a whole, each with a twin that is free of it.
//   whole_run MILLISECONDS NAME...
// Each named part runs until the process has used that much more CPU time.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

enum { THREADS = 2, LARGE_BYTES = 40 << 20, PAGE_BYTES = 4096, TOUCHED_PAGES = 64 };

static volatile double sink;
static double deadline_ms;

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int goes_on(void)
{
    return cpu_ms() < deadline_ms;
}

static inline __attribute__((always_inline)) double work(long rounds)
{
    double sum = sink;
    for (long i = 0; i < rounds; i++)
        sum = sum * 0.5 + (double)i;
    return sum;
}

static inline __attribute__((always_inline)) void run_threads(void *(*body)(void *))
{
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, body, (void *)i)) // line: create
            abort();
    for (long i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static FRAME void *brief_job(void *unused)
{
    sink = work(1000);
    return unused;
}

static FRAME void thread_for_each_job(void)
{
    while (goes_on())
        run_threads(brief_job);
}

static FRAME void *even_share(void *unused)
{
    while (goes_on())
        sink = work(200000);
    return unused;
}

static FRAME void even_threads(void)
{
    run_threads(even_share);
}

static FRAME void *uneven_share(void *index)
{
    double stop_ms = (cpu_ms() * 4 + deadline_ms) / 5;
    while (index ? goes_on() : cpu_ms() < stop_ms)
        sink = work(200000);
    return NULL;
}

static FRAME void uneven_threads(void)
{
    run_threads(uneven_share);
}

static FRAME double solve_one(long item)
{
    return work(300 + item % 2);
}

static FRAME void solve_all(void)
{
    for (long item = 0; item < 10000; item++) // line: items
        sink = solve_one(item);
}

static FRAME void one_thread(void)
{
    while (goes_on())
        solve_all();
}

static FRAME void use_block(char *block, size_t pages)
{
    for (size_t page = 0; page < pages; page++)
        block[page * PAGE_BYTES] = 1;
    KEEP(block);
}

static FRAME void small_blocks(void)
{
    while (goes_on())
        for (int i = 0; i < 10000; i++) {
            char *block = malloc(2000); // line: small block
            use_block(block, 1);
            free(block);
        }
}

static FRAME void large_blocks(void)
{
    while (goes_on()) {
        char *block = malloc(LARGE_BYTES); // line: large block
        use_block(block, TOUCHED_PAGES);
        free(block);
    }
}

static FRAME void hoisted_block(void)
{
    char *block = malloc(LARGE_BYTES);
    while (goes_on())
        for (int i = 0; i < 1000; i++)
            use_block(block, TOUCHED_PAGES);
    free(block);
}

static inline __attribute__((always_inline)) unsigned mix(unsigned a, unsigned b)
{
    return (a ^ b) + (b >> 3);
}

static FRAME unsigned tiny(unsigned a, unsigned b)
{
    return mix(a, b);
}

static FRAME void tiny_calls(void)
{
    for (unsigned sum = 0; goes_on(); sink = sum)
        for (unsigned i = 0; i < 100000; i++)
            sum = tiny(sum, i); // line: tiny
}

static FRAME void inlined_calls(void)
{
    for (unsigned sum = 0; goes_on(); sink = sum)
        for (unsigned i = 0; i < 100000; i++)
            sum = mix(sum, i);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static FRAME void *lock_for_all(void *unused)
{
    while (goes_on()) {
        pthread_mutex_lock(&mutex); // line: lock
        sink = work(200000);
        usleep(50); // so that the other finds it held even where they share a core
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

static FRAME void shared_lock(void)
{
    run_threads(lock_for_all);
}

static FRAME void *lock_for_sum(void *unused)
{
    double sum = 0;
    while (goes_on())
        sum += work(400000);
    pthread_mutex_lock(&mutex);
    sink = sum;
    pthread_mutex_unlock(&mutex);
    return unused;
}

static FRAME void rare_lock(void)
{
    run_threads(lock_for_sum);
}

static FRAME void small_writes(void)
{
    int file = open("/dev/null", O_WRONLY);
    while (goes_on())
        for (int i = 0; i < 1000; i++)
            if (write(file, "12345678", 8) < 0) // line: write
                abort();
    close(file);
}

static FRAME void buffered_writes(void)
{
    FILE *file = fopen("/dev/null", "w");
    while (goes_on())
        for (int i = 0; i < 1000; i++)
            fprintf(file, "%8d", i);
    fclose(file);
}

static FRAME void large_reads(void)
{
    static char block[1 << 20];
    int file = open("/dev/urandom", O_RDONLY);
    while (goes_on())
        if (read(file, block, sizeof block) < 0) // line: read
            abort();
    close(file);
}

#define PART(name)  \
    {               \
#name, name \
    }

static const struct {
    const char *name;
    void (*run)(void);
} parts[] = {
    PART(thread_for_each_job), PART(even_threads), PART(uneven_threads), PART(one_thread),
    PART(small_blocks),        PART(large_blocks), PART(hoisted_block),  PART(tiny_calls),
    PART(inlined_calls),       PART(shared_lock),  PART(rare_lock),      PART(small_writes),
    PART(buffered_writes),     PART(large_reads),
};

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        size_t part = 0;
        while (strcmp(parts[part].name, argv[i]) != 0)
            if (++part == sizeof parts / sizeof *parts)
                return 2;
        deadline_ms = cpu_ms() + strtod(argv[1], NULL);
        parts[part].run();
    }
    return 0;
}
