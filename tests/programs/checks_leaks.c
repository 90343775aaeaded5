// For -fsanitize=address. Works in two threads, and with an argument leaks a block.
#include "spin.h"

#include <pthread.h>
#include <unistd.h>

FRAME void leaf(void)
{
    // Every system call of such a program is a stop, so it seldom reads the clock.
    for (CPU_TIME_US(150000))
        for (int round = 0; round < 200; round++)
            BURN();
}

FRAME void *linger(void *unused)
{
    for (;;)
        pause();
    return unused;
}

FRAME void *leak(void *unused)
{
    KEEP(malloc(123)); // NOLINT(clang-analyzer-unix.Malloc)
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    (void)argv;
    CHECK(pthread_create(&thread, NULL, linger, NULL) == 0);
    leaf();
    if (argc > 1)
        CHECK(pthread_create(&thread, NULL, leak, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return 0;
}
