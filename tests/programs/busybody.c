// busybody PAUSE_MS PLUGIN: mostly sleeps, and between pauses does a little of everything that a
// recorder follows: short threads, child processes, blocks, a plugin and zones. It checks each
// result, and aborts at a wrong one. It prints its pid, goes on until its input ends and for a few
// rounds more, prints "unharmed", and exits with 7. Built with -DPLUGIN, it is the plugin.
#include "spin.h"

#include <dlfcn.h>
#include <dogfish.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TERMS = 40000, BLOCKS = 16, LAST_ROUNDS = 3, STATUS = 7 };

FRAME static long sum_up_to(long last)
{
    long sum = 0;
    for (long term = 1; term <= last; term++) {
        sum += term;
        __asm__ volatile("" : "+r"(sum));
    }
    return sum;
}

FRAME void calculate(void)
{
    DOGFISH_ZONE("calculate");
    CHECK(sum_up_to(TERMS) == (long)TERMS * (TERMS + 1) / 2);
}

#ifndef PLUGIN

static atomic_bool is_over;
static long pause_ms;

static long long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

FRAME static void *use_blocks(void *unused)
{
    DOGFISH_ZONE("blocks");
    unsigned char *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        CHECK((blocks[i] = malloc(16 << i % 8)));
        memset(blocks[i], i, 16);
        KEEP(blocks[i]);
    }
    calculate();
    for (int i = 0; i < BLOCKS; i++) {
        CHECK(blocks[i][0] == i && blocks[i][15] == i);
        free(blocks[i]);
    }
    return unused;
}

FRAME static void *doze(void *unused)
{
    while (!is_over) {
        long long start_us = now_us();
        CHECK(usleep(pause_ms * 1000) == 0);
        CHECK(now_us() - start_us >= pause_ms * 1000);
        calculate();
    }
    return unused;
}

FRAME static void use_threads(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], NULL, use_blocks, NULL) == 0);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

FRAME static void use_child(char *program, int should_exec)
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        use_blocks(NULL);
        if (should_exec)
            CHECK(execl(program, program, NULL) == 0);
        _exit(STATUS);
    }
    int status;
    CHECK(waitpid(child, &status, WUNTRACED) == child);
    if (status != W_EXITCODE(STATUS, 0)) {
        fprintf(stderr, "a child's status is %#x\n", status);
        abort();
    }
}

FRAME static void use_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    ((void (*)(void))dlsym(plugin, "calculate"))();
    CHECK(dlclose(plugin) == 0);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        use_blocks(NULL);
        return STATUS;
    }
    setpgid(0, 0); // out of the way of what ends the recorder's group
    pause_ms = number_argument(argc, argv, 1, 0);
    pthread_t dozer;
    CHECK(pthread_create(&dozer, NULL, doze, NULL) == 0);
    dprintf(STDOUT_FILENO, "%d\n", getpid());

    for (int round = 0, left = LAST_ROUNDS; left > 0; round++) {
        DOGFISH_FRAME();
        DOGFISH_COUNTER("round", round);
        use_threads();
        use_child(argv[0], round % 2);
        use_plugin(argv[2]);
        int has_ended = poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, (int)pause_ms);
        CHECK(has_ended >= 0);
        left -= has_ended;
    }
    is_over = 1;
    CHECK(pthread_join(dozer, NULL) == 0);
    puts("unharmed");
    return STATUS;
}

#endif
