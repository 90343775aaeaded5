// Does a known number of things that can be counted, a third each in the main thread, in a second
// thread and in a child. With an argument it says "ready", and waits for a byte of input first.
#include "spin.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, PAGES = 1000, WRITES = 200, CALLS = 300, SLEEPS = 10, TURNS = 3000000 };

volatile long watched;

static void *work(void *unused)
{
    volatile char *memory = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise((void *)memory, (size_t)PAGES * PAGE, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * PAGE] = 1;
    for (int i = 0; i < WRITES; i++)
        watched = i;
    for (int i = 0; i < CALLS; i++)
        syscall(SYS_getppid);
    for (int i = 0; i < SLEEPS; i++)
        usleep(1000);
    for (int i = 0; i < TURNS; i++)
        memory[0]++;
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        CHECK(puts("ready") >= 0 && fflush(stdout) == 0 && getchar() != EOF);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    pid_t child = fork();
    work(NULL);
    CHECK(child == 0 || waitpid(child, NULL, 0) == child);
    return 0;
}
