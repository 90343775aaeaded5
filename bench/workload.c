// Computes for a given CPU time, spread over as many threads, modules and stacks as it is told:
//   bench_workload SECONDS THREADS MODULES STACKS
// The modules are ./module-0.so and so on, each a copy of bench_workload_module.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "workload_module.h"

enum { STACK_BYTES = 64 << 10, PATH_BITS = 24 };

static struct {
    uint64_t thread_cpu_ns;
    uint32_t module_count;
    uint32_t stack_count;
    __typeof__(workload_spin) **spins;
    pthread_barrier_t are_all_done;
} plan;

static unsigned turn_left(uint32_t path, unsigned depth, uint32_t module);
static unsigned turn_right(uint32_t path, unsigned depth, uint32_t module);

// Each bit of the path chooses a frame.
static inline __attribute__((always_inline)) unsigned go_on(uint32_t path, unsigned depth,
                                                            uint32_t module)
{
    return depth ? (path & 1 ? turn_left : turn_right)(path >> 1, depth - 1, module)
                 : plan.spins[module](path);
}

__attribute__((noinline)) static unsigned turn_left(uint32_t path, unsigned depth, uint32_t module)
{
    volatile unsigned result = go_on(path, depth, module);
    return result + 1;
}

__attribute__((noinline)) static unsigned turn_right(uint32_t path, unsigned depth, uint32_t module)
{
    volatile unsigned result = go_on(path, depth, module);
    return result + 2;
}

static void *work(void *number)
{
    uint64_t end_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + plan.thread_cpu_ns;
    for (uint32_t turn = (uint32_t)(uintptr_t)number;
         clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns; turn++)
        turn_left(turn % plan.stack_count, PATH_BITS, turn % plan.module_count);
    pthread_barrier_wait(&plan.are_all_done);
    return NULL;
}

static void load_modules(void)
{
    plan.spins = calloc(plan.module_count, sizeof *plan.spins);
    for (uint32_t i = 0; i < plan.module_count; i++) {
        char path[32];
        snprintf(path, sizeof path, "./module-%u.so", i);
        void *module = dlopen(path, RTLD_NOW);
        if (!plan.spins || !module || !(plan.spins[i] = dlsym(module, "workload_spin"))) {
            fprintf(stderr, "cannot load %s\n", path);
            exit(1);
        }
    }
}

int main(int count, char **arguments)
{
    long thread_count = count == 5 ? atol(arguments[2]) : 0;
    if (thread_count < 1 || atol(arguments[3]) < 1 || atol(arguments[4]) < 1) {
        fputs("usage: bench_workload SECONDS THREADS MODULES STACKS\n", stderr);
        return 2;
    }
    plan.thread_cpu_ns = (uint64_t)(atof(arguments[1]) * 1e9 / (double)thread_count);
    plan.module_count = (uint32_t)atol(arguments[3]);
    plan.stack_count = (uint32_t)atol(arguments[4]);
    load_modules();
    pthread_barrier_init(&plan.are_all_done, NULL, (unsigned)thread_count);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    // Few are ready to run at a time, so the recorder gets its share of the machine.
    struct timespec pause = {.tv_sec = (time_t)(plan.thread_cpu_ns / NS_PER_SECOND),
                             .tv_nsec = (long)(plan.thread_cpu_ns % NS_PER_SECOND)};
    for (long i = 1; i < thread_count; i++) {
        pthread_t thread;
        if (pthread_create(&thread, &attributes, work, (void *)i) != 0) {
            fputs("cannot start a thread\n", stderr);
            return 1;
        }
        nanosleep(&pause, NULL);
    }
    work(NULL);
    return 0;
}
