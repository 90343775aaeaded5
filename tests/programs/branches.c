// The same test of random data, of sorted data and without a branch, and a division. It does a
// fixed amount of work, for a simulator.
#include "spin.h"

enum { COUNT = 50000, ROUNDS = 4 };

static unsigned char shuffled[COUNT], sorted[COUNT];
static volatile unsigned sink;
static volatile unsigned picked[2];

FRAME static void pick_shuffled(void)
{
    for (int i = 0; i < COUNT; i++)
        if (shuffled[i] > 127) // line: branch
            sink = i;
}

FRAME static void pick_sorted(void)
{
    for (int i = 0; i < COUNT; i++)
        if (sorted[i] > 127)
            sink = i;
}

FRAME static void pick_without_branch(void)
{
    for (int i = 0; i < COUNT; i++)
        picked[shuffled[i] > 127] = i;
}

FRAME static void divide(unsigned divisor)
{
    for (int i = 0; i < COUNT; i++)
        sink = shuffled[i] * 1000U / divisor;
}

int main(int argc, char **argv)
{
    unsigned long long state = 1;
    for (int i = 0; i < COUNT; i++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        shuffled[i] = state >> 56;
        sorted[i] = i * 256 / COUNT;
    }
    for (int round = 0; round < ROUNDS; round++) {
        pick_shuffled();
        pick_sorted();
        pick_without_branch();
        divide(number_argument(argc, argv, 1, 7));
    }
}
