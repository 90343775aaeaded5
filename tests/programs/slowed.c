// Fixed work in four functions, of which the first argument makes one do more:
//   slowed PERCENT_OF_THE_WHOLE ROUNDS
#include <stdint.h>
#include <stdlib.h>

#include "spin.h"

static volatile uint64_t sink;

#define STAGE(name, factor)                          \
    FRAME void name(long rounds)                     \
    {                                                \
        uint64_t value = sink;                       \
        for (long i = 0; i < rounds; i++)            \
            value = (value ^ value >> 7) * (factor); \
        sink = value;                                \
    }

STAGE(parse, 1000003)
STAGE(solve, 1000033)
STAGE(check, 1000037)
STAGE(print, 1000039)

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long extra = atol(argv[1]), percent = atol(argv[2]) / 100;
    parse(25 * percent);
    solve(45 * percent);
    check((20 + extra) * percent);
    print(10 * percent);
    return 0;
}
