// The processor's cycle counter, which is one clock for all CPUs where the kernel says so.
#pragma once

#include <stdint.h>

#define CYCLES_CLOCK_SOURCE "tsc"

// It may be read a little before the instructions ahead of it are done.
static inline uint64_t cycles_read(void)
{
    return __builtin_ia32_rdtsc();
}

// Later than any write of another thread that this one has seen. It takes twice as long.
static inline uint64_t cycles_read_in_order(void)
{
    unsigned processor;
    return __builtin_ia32_rdtscp(&processor);
}
