// System calls: their names, and their arguments as a recording keeps them. Any thread may call.
//
// A signature has a letter for each argument:
//     p a path       d a descriptor    a the same, or AT_FDCWD    n a size       i an int
//     l a long       x an address or unnamed flags                m a file mode  - not kept
// and a capital for each kind of named constants, as listed in syscall_constants.c. Kept arguments
// are their letters, each followed by a varint or, for a path, by sized bytes.
#pragma once

#include "base/buffer.h"

enum {
    SYSCALL_LIMIT = 1024, // from here on, the numbers of 32-bit programs' calls
    SYSCALL_MAX_ARGUMENTS = 6,
    SYSCALL_MAX_PATHS = 2,
};

void syscall_name(unsigned number, char *name, size_t size);
// NULL for a call whose arguments are not kept.
const char *syscall_signature(unsigned number);
bool syscall_has_failed(uint64_t result);

// `paths` are those of the signature in order; one that could not be read has NULL data.
void syscall_keep_arguments(unsigned number, const uint64_t *arguments, const struct bytes *paths,
                            struct buffer *kept);
// Appends `3, "/etc/passwd", O_RDONLY|O_CLOEXEC`. Paths are as they came: any bytes but NUL.
void syscall_append_arguments(struct bytes kept, struct buffer *text);
// The first argument that is a size; 0 if it has none.
uint64_t syscall_kept_size(struct bytes kept);
// Appends "0", "0x7f3a2000" or "-ENOENT".
void syscall_append_result(unsigned number, uint64_t result, struct buffer *text);

// For the files behind this header.

struct syscall {
    const char *name; // NULL for a number that is not in use
    const char *signature;
    bool returns_address;
};

// Of this architecture. Never NULL.
const struct syscall *syscall_find(unsigned number);
// Returns false, and appends nothing, for a letter that stands for no constants.
bool syscall_append_constants(char letter, uint64_t value, struct buffer *text);
