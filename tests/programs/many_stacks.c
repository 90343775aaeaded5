// Walks random paths through left and right for MILLISECONDS of CPU time, so that nearly every
// sample has a new stack and the recording grows steadily. After each it sleeps for PAUSE_US.
#include "spin.h"

#include <stdint.h>
#include <unistd.h>

enum { DEPTH = 40 };

void left(uint64_t path, int depth);
void right(uint64_t path, int depth);

FRAME void leaf(void)
{
    BURN();
}

#define DEFINE_STEP(name)                                    \
    FRAME void name(uint64_t path, int depth)                \
    {                                                        \
        if (depth == 0)                                      \
            leaf();                                          \
        else                                                 \
            (path & 1 ? left : right)(path >> 1, depth - 1); \
        NO_TAIL_CALL();                                      \
    }

DEFINE_STEP(left)
DEFINE_STEP(right)

int main(int argc, char **argv)
{
    uint64_t state = 1;
    long pause_us = number_argument(argc, argv, 2, 0);
    for (long turns = number_argument(argc, argv, 1, 1000); turns > 0; turns--) {
        for (CPU_TIME_US(1000)) {
            state = state * 6364136223846793005ULL + 1442695040888963407ULL;
            left(state >> (64 - DEPTH), DEPTH);
        }
        if (pause_us)
            usleep((useconds_t)pause_us);
    }
    puts("finished");
    return 0;
}
