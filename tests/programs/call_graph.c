// For -pg: a function with two callers, a recursion and a cycle, whose calls are known.
#include "spin.h"

static volatile unsigned long sink;
static long rounds;

FRAME void shared(void)
{
    for (long i = 0; i < rounds; i++) // line: shared
        sink += (unsigned long)i;
}

FRAME void often(void)
{
    for (int i = 0; i < 3; i++)
        shared(); // line: often
    NO_TAIL_CALL();
}

FRAME void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        shared();
    NO_TAIL_CALL();
}

FRAME void pong(int depth);

FRAME void ping(int depth)
{
    if (depth)
        pong(depth);
    NO_TAIL_CALL();
}

FRAME void pong(int depth)
{
    for (long i = 0; i < rounds; i++)
        sink ^= (unsigned long)i;
    shared();
    ping(depth - 1);
    NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
    rounds = number_argument(argc, argv, 1, 1000000);
    for (int i = 0; i < 10; i++) {
        often();
        descend(4);
        ping(2);
    }
    return 0;
}
