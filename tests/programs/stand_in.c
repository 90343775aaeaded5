// What the manual calls ./solver, ./app, ./server and ./game. It has each function, variable,
// thread and zone that a command there names. With $STAND_IN_STAYS it runs, mostly asleep, until it
// is killed.
#include <dogfish.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FRAMES = 50, STEPS = 60000 };

long counter;
static volatile double sum;
static void *volatile block;

__attribute__((noipa)) static void *xmalloc(size_t size)
{
    block = malloc(size);
    if (!block)
        abort();
    return block;
}

__attribute__((noipa)) static void parse(void)
{
    char byte;
    free(xmalloc(100));
    counter += read(STDIN_FILENO, &byte, 0) + 1;
}

__attribute__((noipa)) static void relax(void)
{
    for (int step = 0; step < STEPS; step++)
        sum = step % 64 ? sum / 3 + step : cos(sum);
}

__attribute__((noipa)) static void *solve(void *stays)
{
    pthread_setname_np(pthread_self(), "worker");
    for (int frame = 0; stays || frame < FRAMES; frame++) {
        DOGFISH_FRAME();
        parse();
        DOGFISH_ZONE("render");
        relax();
        if (stays)
            usleep(20000);
    }
    return NULL;
}

int main(void)
{
    pthread_t worker;
    if (pthread_create(&worker, NULL, solve, getenv("STAND_IN_STAYS")) != 0)
        abort();
    for (int frame = 0; frame < FRAMES; frame++)
        relax();
    pthread_join(worker, NULL);
    puts("solved");
    return 0;
}
