// Prints the ns that an empty zone takes, and then those of two bare reads of the cycle counter.
//   bench_zones COUNT
#include <dogfish.h>
#include <stdio.h>
#include <stdlib.h>

#include "abi/x86_64/cycles.h"
#include "base/clock.h"

int main(int argument_count, char **arguments)
{
    long count = argument_count == 2 ? atol(arguments[1]) : 0;
    if (count < 1)
        return 2;
    DOGFISH_FRAME();
    uint64_t start_ns = clock_now_ns();
    for (long i = 0; i < count; i++) {
        DOGFISH_ZONE("empty");
    }
    uint64_t middle_ns = clock_now_ns();
    for (long i = 0; i < count; i++) {
        __asm__ volatile("" : : "r"(cycles_read()));
        __asm__ volatile("" : : "r"(cycles_read()));
    }
    printf("%.2f %.2f\n", (double)(middle_ns - start_ns) / (double)count,
           (double)(clock_now_ns() - middle_ns) / (double)count);
    return 0;
}
