#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20, PAGE_BYTES = 4096 };

static _Noreturn void out_of_memory(void)
{
    fputs("dogfish: out of memory. Free some, or raise `ulimit -v`.\n", stderr);
    _exit(1);
}

// Faulting in a large table 4 KiB at a time costs more than the pass that fills it.
static void *prefer_huge_pages(void *block, size_t size)
{
    if (size >= 2 * (size_t)HUGE_PAGE_BYTES) {
        size_t misalignment = (uintptr_t)block % PAGE_BYTES;
        madvise((char *)block - misalignment, size + misalignment, MADV_HUGEPAGE);
    }
    return block;
}

void memory_keep_freed(void)
{
    enum { MOST_KEPT_BYTES = 256 << 20, LARGEST_THRESHOLD_BYTES = 32 << 20 };
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_THRESHOLD_BYTES);
    mallopt(M_TRIM_THRESHOLD, MOST_KEPT_BYTES);
}

void *memory_require(void *block)
{
    if (!block)
        out_of_memory();
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return prefer_huge_pages(memory_require(calloc(count ? count : 1, size)), count * size);
}

void *memory_resize(void *block, size_t size)
{
    return prefer_huge_pages(memory_require(realloc(block, size ? size : 1)), size);
}

char *memory_copy_string(const char *text)
{
    return memory_copy_text(text, strlen(text));
}

char *memory_copy_text(const void *text, size_t size)
{
    char *copy = memory_resize(NULL, size + 1);
    if (size)
        memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

char *memory_format_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *memory_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void memory_replace_string(char **slot, char *text)
{
    free(*slot);
    *slot = text;
}

void memory_free_indirect(void *pointer_to_block)
{
    free(*(void **)pointer_to_block);
}
