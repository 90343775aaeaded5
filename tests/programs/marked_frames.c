// Frames with zones on two threads and a counter. Frame 25 stalls, one zone recurses 20 deep, and
// the last is never ended.
#include <dogfish.h>
#include <pthread.h>
#include <unistd.h>

enum { FRAMES = 40, SLOW_FRAME = 25, DEPTH = 20, STALL_US = 300000, STEPS = 100000 };

static void descend(int depth)
{
    DOGFISH_FUNCTION();
    for (volatile int step = 0; step < STEPS; step++)
        continue;
    if (depth > 1)
        descend(depth - 1);
}

static void *work(void *unused)
{
    DOGFISH_ZONE("<b>work</b>");
    usleep(STALL_US);
    return unused;
}

int main(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    DOGFISH_FRAME();
    for (int frame = 1; frame <= FRAMES; frame++) {
        DOGFISH_COUNTER("queue", 100 + frame);
        descend(DEPTH);
        if (frame == SLOW_FRAME) {
            DOGFISH_ZONE("stall");
            usleep(STALL_US);
        }
        DOGFISH_FRAME();
    }
    DOGFISH_BEGIN("shut down");
    usleep(STALL_US / 3);
    DOGFISH_COUNTER("queue", 0);
    return pthread_join(worker, NULL);
}
