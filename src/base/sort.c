#include "base/sort.h"

static int compare_keys(const void *left, const void *right, void *context)
{
    size_t offset = *(const size_t *)context;
    const uint64_t *a = (const void *)((const char *)left + offset);
    const uint64_t *b = (const void *)((const char *)right + offset);
    return COMPARE(*a, *b);
}

void sort_by_key(void *items, size_t count, size_t stride, size_t offset)
{
    if (count)
        qsort_r(items, count, stride, compare_keys, &offset);
}

void sort_u64(uint64_t *numbers, size_t count)
{
    sort_by_key(numbers, count, sizeof *numbers, 0);
}

static int compare_u32(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

void sort_u32(uint32_t *numbers, size_t count)
{
    if (count)
        qsort(numbers, count, sizeof *numbers, compare_u32);
}
