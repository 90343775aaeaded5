// Allocation that never returns NULL (running out ends the process with a message), and cleanup
// attributes. Any thread may call.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(memory_free_indirect)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull))
#define UNUSED __attribute__((unused))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
// These evaluate an argument more than once.
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, least, most) MINIMUM(MAXIMUM(value, least), most)
// -1, 0 or 1, for sorting.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// `count` zeroed values of `type`, for free().
#define ALLOCATE(type, count) ((type *)memory_zeroed(count, sizeof(type)))

// For a process that makes and drops large tables again and again: fresh pages would cost more than
// the passes that fill them. Call it before any thread starts.
void memory_keep_freed(void);

// For what a library allocated: ends the program if it is NULL, as the functions below do.
NEVER_NULL void *memory_require(void *block);
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *block, size_t size);
NEVER_NULL char *memory_copy_string(const char *text);
// Copies `size` bytes and adds a NUL.
NEVER_NULL char *memory_copy_text(const void *text, size_t size);
NEVER_NULL char *memory_format(const char *format, ...) PRINTF_LIKE(1);
NEVER_NULL char *memory_format_list(const char *format, va_list arguments);
// Frees `*slot` and stores `text`, which it then owns.
void memory_replace_string(char **slot, char *text);
void memory_free_indirect(void *pointer_to_block);
