// Calls `step` 10,000 times in a thread, 1,000 times before a fork, 100 times in the child, 10
// times before an exec and once after it. Then copies a line from input to output, and exits
// with 3. With the argument "avx512" it runs such an instruction instead.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sum;

static __attribute__((noinline)) void step(void)
{
    sum++;
}

static void *take_steps(void *count)
{
    for (uintptr_t i = 0; i < (uintptr_t)count; i++)
        step();
    return NULL;
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "avx512") == 0)
        __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
    if (count > 1) {
        char line[64];
        step();
        if (fgets(line, sizeof line, stdin))
            fputs(line, stdout);
        return 3;
    }
    pthread_t thread;
    pthread_create(&thread, NULL, take_steps, (void *)10000);
    pthread_join(thread, NULL);
    take_steps((void *)1000);
    if (fork() == 0) {
        take_steps((void *)100);
        return 0;
    }
    wait(NULL);
    take_steps((void *)10);
    execl(arguments[0], arguments[0], "again", NULL);
    return 1;
}
