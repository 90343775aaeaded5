// main;call_library calls labs through its stub in the PLT. Some processors never take an interrupt
// at a well-predicted jump, so the stub's page is dropped each time, and faults there.
// Build with -fno-builtin.
#include <stdint.h>
#include <sys/mman.h>

#include "spin.h"

enum { PAGE_BYTES = 4096 };

// On a page of its own, so that the stub is the first to miss the dropped one.
FRAME __attribute__((aligned(PAGE_BYTES))) void call_library(void)
{
    char *stub;
    __asm__("lea labs@PLT(%%rip), %0" : "=r"(stub));
    char *page = stub - (uintptr_t)stub % PAGE_BYTES;
    for (CPU_TIME_US(DEFAULT_SPIN_US))
        for (long call = 0; call < 100; call++) {
            madvise(page, PAGE_BYTES, MADV_DONTNEED);
            long result = labs(call);
            KEEP(result);
        }
}

// With lld, the PLT follows the last function.
__attribute__((aligned(PAGE_BYTES))) int main(void)
{
    call_library();
    return 0;
}
