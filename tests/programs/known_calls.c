// Makes a known number of calls, in the way that its first argument names. It prints a sum that
// depends on every one of them.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

static long rounds;
static atomic_long handled;
static volatile long sink;

FRAME long leaf(long value)
{
    sink = value;
    return value * 3 + 1;
}

FRAME long twice(long value)
{
    long first = leaf(value);
    return first + leaf(value + 1);
}

FRAME long rare(long value)
{
    return leaf(value) + 1;
}

FRAME long never(long value)
{
    return leaf(value) + 2;
}

static inline __attribute__((always_inline)) long only_inlined(long value)
{
    sink = value;
    return value + sink;
}

static inline __attribute__((always_inline)) long also_inlined(long value)
{
    sink = value + 1;
    return value;
}

FRAME void *work(void *unused)
{
    long sum = 0;
    for (long i = 0; i < rounds; i++)
        sum += twice(i);
    return (char *)unused + sum;
}

static long plain(void)
{
    long (*volatile pointer)(long) = also_inlined;
    long sum = rare(1) + only_inlined(rounds) + also_inlined(rounds) + pointer(5);
    return sum + (rounds < 0 ? never(1) : (long)work(NULL));
}

static long on_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    long sum = 0;
    for (int i = 0; i < 4; i++) {
        void *part;
        pthread_join(threads[i], &part);
        sum += (long)part;
    }
    return sum;
}

// More than there are lanes, two at a time.
static long in_children(void)
{
    long sum = (long)work(NULL);
    for (int i = 0; i < 300; i++) {
        if (fork() == 0)
            _exit(work(NULL) == NULL);
        sum += (long)work(NULL);
        wait(NULL);
    }
    return sum;
}

static void handle(int number)
{
    leaf(number);
    handled++;
}

static long under_signals(void)
{
    signal(SIGALRM, handle);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    work(NULL);
    signal(SIGALRM, SIG_IGN);
    return handled;
}

static long crash(void)
{
    work(NULL);
    return raise(SIGKILL);
}

// Works once for each line of its input, and answers it.
static long on_request(void)
{
    for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout))
        printf("%ld\n", (long)work(NULL));
    return 0;
}

static long then_exec(void)
{
    work(NULL);
    return execl("/proc/self/exe", "again", "plain", "1000", NULL);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        long (*run)(void);
    } ways[] = {{"plain", plain},           {"threads", on_threads}, {"children", in_children},
                {"signals", under_signals}, {"crash", crash},        {"requests", on_request},
                {"exec", then_exec}};
    for (size_t i = 0; count == 3 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(arguments[1], ways[i].name) == 0) {
            rounds = strtol(arguments[2], NULL, 10);
            printf("%ld\n", ways[i].run());
            return 0;
        }
    }
    return 2;
}
