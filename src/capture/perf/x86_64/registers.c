#include "capture/perf/registers.h"

#include <asm/perf_regs.h>
#include <errno.h>

#include "capture/perf/record_format.h"

enum { NONE = CFI_REGISTER_COUNT };

// In the order of a sample, each with its DWARF number in 64-bit and in 32-bit code.
static const struct {
    uint8_t perf;
    uint8_t wide;
    uint8_t narrow;
} numbers[] = {
    {PERF_REG_X86_AX, 0, 0},      {PERF_REG_X86_BX, 3, 3},      {PERF_REG_X86_CX, 2, 1},
    {PERF_REG_X86_DX, 1, 2},      {PERF_REG_X86_SI, 4, 6},      {PERF_REG_X86_DI, 5, 7},
    {PERF_REG_X86_BP, 6, 5},      {PERF_REG_X86_SP, 7, 4},      {PERF_REG_X86_IP, 16, 8},
    {PERF_REG_X86_R8, 8, NONE},   {PERF_REG_X86_R9, 9, NONE},   {PERF_REG_X86_R10, 10, NONE},
    {PERF_REG_X86_R11, 11, NONE}, {PERF_REG_X86_R12, 12, NONE}, {PERF_REG_X86_R13, 13, NONE},
    {PERF_REG_X86_R14, 14, NONE}, {PERF_REG_X86_R15, 15, NONE},
};

uint64_t perf_register_mask(void)
{
    uint64_t mask = 0;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        mask |= UINT64_C(1) << numbers[i].perf;
    return mask;
}

bool perf_registers_suffice(uint64_t mask)
{
    return mask >> PERF_REG_X86_IP & mask >> PERF_REG_X86_SP & mask >> PERF_REG_X86_BP & 1;
}

bool perf_registers_are_of(const char *architecture)
{
    return strcmp(architecture, "x86_64") == 0 ||
           (strlen(architecture) == 4 && architecture[0] == 'i' &&
            strcmp(architecture + 2, "86") == 0);
}

void perf_registers_read(struct bytes words, uint64_t mask, uint64_t abi,
                         struct sample_event *sample)
{
    bool is_wide = abi == PERF_SAMPLE_REGS_ABI_64;
    sample->user.registers.word_size = is_wide ? 8 : 4;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint64_t bit = UINT64_C(1) << numbers[i].perf;
        size_t place = (size_t)__builtin_popcountll(mask & (bit - 1));
        uint64_t value = mask & bit ? record_word(words, place, false) : 0;
        // The kernel presets the result of a system call on the way in.
        if (numbers[i].perf == PERF_REG_X86_AX)
            sample->is_in_system_call = value == (uint64_t)-ENOSYS;
        if (is_wide)
            sample->user.registers.values[numbers[i].wide] = value;
        else if (numbers[i].narrow != NONE)
            sample->user.registers.values[numbers[i].narrow] = (uint32_t)value;
    }
}
