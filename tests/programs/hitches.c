// A main loop of 40 frames. The 11th computes for long, and the 21st sleeps for longer.
#include <dogfish.h>
#include <time.h>
#include <unistd.h>

static long cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

#define BURNER(name)                                         \
    __attribute__((noipa)) static void name(long time_us)    \
    {                                                        \
        for (long end = cpu_us() + time_us; cpu_us() < end;) \
            for (volatile int i = 0; i < 20000; i++) {       \
            }                                                \
    }

BURNER(paint)
BURNER(collect)
BURNER(unmarked)

int main(void)
{
    DOGFISH_FRAME();
    for (int frame = 1; frame <= 40; frame++) {
        DOGFISH_COUNTER("left", 40 - frame);
        unmarked(1000);
        DOGFISH_BEGIN("draw");
        paint(2000);
        DOGFISH_END("draw");
        if (frame == 11) {
            DOGFISH_ZONE("tidy");
            collect(80000);
        }
        if (frame == 21) {
            DOGFISH_ZONE("load");
            usleep(200000);
        }
        DOGFISH_FRAME();
    }
    return 0;
}
