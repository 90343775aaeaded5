// A growable run of bytes or text, the counterpart of reader.h. A zeroed buffer is empty.
#pragma once

#include "base/memory.h"
#include "base/reader.h"

struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

enum { VARINT_MAX_BYTES = 10 };

#define AUTO_BUFFER CLEANUP(buffer_deinit)

// Makes room for `size` more bytes and returns where they go, without counting them.
NEVER_NULL uint8_t *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_append_string(struct buffer *buffer, const char *text);
void buffer_repeat(struct buffer *buffer, char character, size_t count);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_signed_varint(struct buffer *buffer, int64_t value);
// A varint length, then the bytes.
void buffer_sized(struct buffer *buffer, const void *data, size_t size);
// The content with a NUL after it, valid until the next change.
NEVER_NULL char *buffer_text(struct buffer *buffer);
// The same for free(); leaves the buffer empty.
NEVER_NULL char *buffer_take_text(struct buffer *buffer);
void buffer_deinit(struct buffer *buffer);

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){buffer->data, buffer->size};
}

static inline void buffer_varint(struct buffer *buffer, uint64_t value)
{
    size_t size = buffer->size;
    uint8_t *out = buffer->capacity - size >= VARINT_MAX_BYTES
                       ? buffer->data + size
                       : buffer_reserve(buffer, VARINT_MAX_BYTES);
    // Lengths of one and two bytes alternate at random, so those take no branch.
    for (; value >= 0x4000; value >>= 7, size++)
        *out++ = (uint8_t)(value | 0x80);
    bool is_long = value >= 0x80;
    out[0] = (uint8_t)(value | (unsigned)is_long << 7);
    out[1] = (uint8_t)(value >> 7);
    buffer->size = size + 1 + is_long;
}
