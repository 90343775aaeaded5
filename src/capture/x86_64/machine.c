#include "capture/machine.h"

// The compiler's check also asks whether the kernel saves those registers. AVX without AVX2 has no
// wide integers, and AVX-512 without VL is the Xeon Phi's.
uint64_t machine_vector_bytes(void)
{
    if (__builtin_cpu_supports("avx512vl"))
        return 64;
    return __builtin_cpu_supports("avx2") ? 32 : 16;
}
