#include "workload_module.h"

enum { STEPS = 8000 };

unsigned workload_spin(unsigned seed)
{
    for (unsigned i = 0; i < STEPS; i++)
        seed = seed * seed + i;
    return seed;
}
