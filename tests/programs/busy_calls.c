// busy_calls THREADS FORKS: calls short functions on that many threads of that many more processes,
// under frequent signals, until its input ends. Then it prints how often. It ends with a failure
// if a result was wrong, or a wait was cut short.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

static struct {
    atomic_bool is_ending;
    atomic_long rounds;
} * shared;
static volatile unsigned long sink;

// Each step waits for the one before, so that it takes some tens of nanoseconds.
#define STIR(value)                              \
    for (int step = 0; step < 24; step++) {      \
        (value) = (value)*6364136223846793005UL; \
        __asm__("" : "+r"(value));               \
    }

FRAME unsigned long stir(unsigned long value)
{
    STIR(value)
    return value;
}

FRAME unsigned long pushes(unsigned long first, unsigned long second)
{
    return stir(first) + stir(second) + first;
}

FRAME unsigned long compares(unsigned long value, unsigned long limit)
{
    if (value < limit)
        return value;
    STIR(value)
    return value;
}

FRAME void rare(void)
{
    sink = 1;
}

static void *work(void *unused)
{
    unsigned long factor = 1;
    STIR(factor)
    long rounds = 0;
    for (unsigned long i = 1; !shared->is_ending; i++, rounds++) {
        CHECK(pushes(i, 3) == i * factor + 3 * factor + i);
        CHECK(compares(i % 4, 2) == (i % 4 < 2 ? i % 4 : i % 4 * factor));
    }
    shared->rounds += rounds;
    return unused;
}

static void handle(int number)
{
    sink = number;
}

static void *wait_for_nothing(void *unused)
{
    epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, -1);
    CHECK(!"woken");
    return unused;
}

static void start_work(pthread_t *threads, long count)
{
    for (long i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
}

static void join_work(const pthread_t *threads, long count)
{
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    long thread_count = number_argument(argc, argv, 1, 1);
    pthread_t threads[8];
    pthread_t waiter;
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    signal(SIGALRM, handle);
    start_work(threads, thread_count);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    pthread_create(&waiter, NULL, wait_for_nothing, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    rare();
    puts("ready");
    fflush(stdout);

    // Each line forks a worker, if there are any left to fork.
    long forks = number_argument(argc, argv, 2, 0);
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1;) {
        if (forks-- > 0 && fork() == 0) {
            work(NULL);
            _exit(0);
        }
    }
    shared->is_ending = true;
    join_work(threads, thread_count);
    for (int status; wait(&status) > 0;)
        CHECK(status == 0);
    printf("%ld\n", (long)shared->rounds);
    return 0;
}
