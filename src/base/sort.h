// Sorts by a number, in ascending order and with no comparator to write. Any thread may call.
#pragma once

#include "base/array.h"

// Sorts an array (base/array.h) by its uint64_t `member`, as array_count_up_to() needs it.
#define array_sort_by(array, member)                                                        \
    do {                                                                                    \
        _Static_assert(sizeof((array)->member) == sizeof(uint64_t), "the key has 64 bits"); \
        sort_by_key(array, arrlenu(array), sizeof *(array),                                 \
                    offsetof(__typeof__(*(array)), member));                                \
    } while (0)

void sort_by_key(void *items, size_t count, size_t stride, size_t offset);
void sort_u64(uint64_t *numbers, size_t count);
void sort_u32(uint32_t *numbers, size_t count);
