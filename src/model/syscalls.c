#include "model/syscalls.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#define WIDE_LETTERS "nlxK" // the others are 32 bits wide, with anything above that
#define UNREAD_PATH '?'

enum { HIGHEST_ERROR = 4095, FIRST_RESTART = 512, LAST_RESTART = 516 };

void syscall_name(unsigned number, char *name, size_t size)
{
    if (syscall_find(number)->name)
        snprintf(name, size, "%s", syscall_find(number)->name);
    else if (number >= SYSCALL_LIMIT)
        snprintf(name, size, "syscall32_%u", number - SYSCALL_LIMIT);
    else
        snprintf(name, size, "syscall_%u", number);
}

const char *syscall_signature(unsigned number)
{
    return syscall_find(number)->signature;
}

bool syscall_has_failed(uint64_t result)
{
    return result >= (uint64_t)-HIGHEST_ERROR;
}

void syscall_keep_arguments(unsigned number, const uint64_t *arguments, const struct bytes *paths,
                            struct buffer *kept)
{
    const char *signature = syscall_signature(number);
    for (size_t i = 0; signature && signature[i]; i++) {
        char letter = signature[i];
        struct bytes path = letter == 'p' ? *paths++ : (struct bytes){0};
        // The kernel ignores the mode unless it creates a file, so it holds anything then.
        if (letter == 'm' && i && signature[i - 1] == 'O' &&
            !(arguments[i - 1] & (O_CREAT | (O_TMPFILE & ~O_DIRECTORY))))
            return;
        buffer_repeat(kept, (char)(letter == 'p' && !path.data ? UNREAD_PATH : letter), 1);
        if (path.data)
            buffer_sized(kept, path.data, path.size);
        else if (letter != '-' && letter != 'p')
            buffer_varint(kept,
                          strchr(WIDE_LETTERS, letter) ? arguments[i] : (uint32_t)arguments[i]);
    }
}

static void append_number(char letter, uint64_t value, struct buffer *text)
{
    if (letter == 'a' && (int32_t)value == AT_FDCWD)
        buffer_append_string(text, "AT_FDCWD");
    else if (letter == 'a' || letter == 'd' || letter == 'i')
        buffer_format(text, "%" PRId32, (int32_t)value);
    else if (letter == 'l')
        buffer_format(text, "%" PRId64, (int64_t)value);
    else if (!syscall_append_constants(letter, value, text))
        buffer_format(text,
                      letter == 'n'   ? "%" PRIu64
                      : letter == 'm' ? "%#" PRIo64
                                      : "%#" PRIx64,
                      value);
}

void syscall_append_arguments(struct bytes kept, struct buffer *text)
{
    for (struct reader reader = reader_of(kept); reader.left;) {
        buffer_append_string(text, reader.left < kept.size ? ", " : "");
        char letter = (char)reader_u8(&reader);
        if (letter == 'p') {
            struct bytes path = reader_sized(&reader);
            buffer_format(text, "\"%.*s\"", (int)path.size,
                          path.size ? (const char *)path.data : "");
        } else if (letter == '-' || letter == UNREAD_PATH) {
            buffer_append_string(text, letter == '-' ? "…" : "?");
        } else {
            append_number(letter, reader_varint(&reader), text);
        }
    }
}

uint64_t syscall_kept_size(struct bytes kept)
{
    for (struct reader reader = reader_of(kept); reader.left;) {
        char letter = (char)reader_u8(&reader);
        if (letter == 'n')
            return reader_varint(&reader);
        if (letter == 'p')
            reader_sized(&reader);
        else if (letter != '-' && letter != UNREAD_PATH)
            reader_varint(&reader);
    }
    return 0;
}

void syscall_append_result(unsigned number, uint64_t result, struct buffer *text)
{
    int error = syscall_has_failed(result) ? (int)-result : 0;
    // The program never sees these: the kernel makes the call again, or returns EINTR.
    if (error >= FIRST_RESTART && error <= LAST_RESTART)
        buffer_append_string(text, "-ERESTART");
    else if (error && strerrorname_np(error))
        buffer_format(text, "-%s", strerrorname_np(error));
    else if (!error && syscall_find(number)->returns_address)
        buffer_format(text, "%#" PRIx64, result);
    else
        buffer_format(text, "%" PRId64, (int64_t)result);
}
