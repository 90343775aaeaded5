#include "base/memory.h"
#include "binary/debug_variables.h"

register_id register_of_dwarf(uint64_t number)
{
    // The ABI numbers them rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, and then r8 to r15.
    static const uint8_t encodings[] = {0, 2, 1, 3, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15};
    return number < COUNT_OF(encodings) ? REGISTER_FIRST_GENERAL + encodings[number]
                                        : REGISTER_OTHER;
}
