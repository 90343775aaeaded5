// rhythms MODE [NUMBER [MS]]: does as much work in `first` as in `second`, for MS of CPU time, in a
// rhythm that could mislead a sampler.
//   naps   sleeps before `first`                 calls  makes a system call before `first`
//   clock  starts `first` on each millisecond    Each round has NUMBER turns of a loop in each.
//   crowd  `second` has a thread, and `first` NUMBER of them
//   idle   among NUMBER blocked threads, one of which wakes late to do `second`
#include "spin.h"

#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TURNS_BETWEEN_CLOCKS = 1000000, SMALL_STACK_BYTES = 64 << 10 };

static long number;
static long duration_us;
static int alarm_pipe[2];

// Bound by latency, so that it takes as long wherever it lies.
#define WORK(turns)                                               \
    for (unsigned long turn = 0, x = 3; turn < (turns); turn++) { \
        x *= x;                                                   \
        __asm__ volatile("" : "+r"(x));                           \
    }

FRAME void first(unsigned long turns){WORK(turns)}

FRAME void second(unsigned long turns)
{
    WORK(turns)
}

static void nap(void)
{
    usleep(300);
}

static void call(void)
{
    syscall(SYS_getppid);
}

static void await_millisecond(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long next_ns = time.tv_nsec / 1000000 * 1000000 + 1000000;
    time = (struct timespec){time.tv_sec + next_ns / 1000000000, next_ns % 1000000000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static void keep_rhythm(void (*beat)(void))
{
    for (CPU_TIME_US(duration_us)) {
        for (long turns = 0; turns < TURNS_BETWEEN_CLOCKS; turns += number) {
            beat();
            first(number);
            second(number);
        }
    }
}

static void *do_first(void *sharers)
{
    for (CPU_TIME_US(duration_us / 2 / (long)sharers))
        first(TURNS_BETWEEN_CLOCKS / 10);
    return NULL;
}

static void *do_second(void *unused)
{
    for (CPU_TIME_US(duration_us / 2))
        second(TURNS_BETWEEN_CLOCKS / 10);
    return unused;
}

static void *wake_late(void *unused)
{
    CHECK(read(alarm_pipe[0], &(char){0}, 1) == 1);
    return do_second(unused);
}

static void *stay_idle(void *unused)
{
    pause();
    return unused;
}

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES);
    CHECK(pthread_create(&thread, &attributes, function, (void *)number) == 0);
    return thread;
}

static void work_in_crowd(void)
{
    pthread_t threads[number + 1];
    for (long i = 0; i <= number; i++)
        threads[i] = start(i ? do_first : do_second);
    for (long i = 0; i <= number; i++)
        pthread_join(threads[i], NULL);
}

static void work_among_idle(void)
{
    CHECK(pipe(alarm_pipe) == 0);
    pthread_t late = start(wake_late);
    for (long i = 1; i < number; i++)
        start(stay_idle);
    do_first((void *)1);
    CHECK(write(alarm_pipe[1], "", 1) == 1);
    pthread_join(late, NULL);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    number = number_argument(argc, argv, 2, 100000);
    duration_us = 1000 * number_argument(argc, argv, 3, 400);
    if (strcmp(argv[1], "crowd") == 0)
        work_in_crowd();
    else if (strcmp(argv[1], "idle") == 0)
        work_among_idle();
    else
        keep_rhythm(strcmp(argv[1], "naps") == 0    ? nap
                    : strcmp(argv[1], "calls") == 0 ? call
                                                    : await_millisecond);
    return 0;
}
