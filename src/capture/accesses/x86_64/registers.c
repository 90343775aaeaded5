#include "capture/accesses/observer.h"

void registers_for_probe(const struct registers *registers, uint64_t values[PROBE_REGISTER_COUNT])
{
    // DWARF's numbers of rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi and r8 to r15.
    static const uint8_t numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        values[REGISTER_FIRST_GENERAL + i] = registers->values[numbers[i]];
}
