// Prints the ns that a call of a tiny function takes, and those that it takes with the least that
// counting can add: a jump away, an increment and a jump back.
#include <stdio.h>

#include "base/clock.h"

enum { CALLS = 100000, ROUNDS = 1000 };

uint64_t call_count;
unsigned plain_function(unsigned value);
unsigned counted_function(unsigned value);

__asm__(".pushsection .text\n"
        ".balign 64; plain_function: lea 1(%rdi), %eax; ret\n"
        ".balign 64; counted_function: jmp 2f; 1: ret\n"
        ".balign 4096; 2: incq call_count(%rip); lea 1(%rdi), %eax; jmp 1b\n"
        ".popsection");

static inline __attribute__((always_inline)) uint64_t time_calls(unsigned (*function)(unsigned))
{
    uint64_t start_ns = clock_now_ns();
    for (unsigned i = 0; i < CALLS; i = function(i))
        continue;
    return clock_now_ns() - start_ns;
}

int main(void)
{
    uint64_t plain_ns = UINT64_MAX;
    uint64_t counted_ns = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t took_ns = time_calls(plain_function);
        plain_ns = took_ns < plain_ns ? took_ns : plain_ns;
        took_ns = time_calls(counted_function);
        counted_ns = took_ns < counted_ns ? took_ns : counted_ns;
    }
    printf("%.3f %.3f\n", (double)plain_ns / CALLS, (double)counted_ns / CALLS);
    return 0;
}
