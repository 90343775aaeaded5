#include "base/buffer.h"

#include <stdlib.h>

uint8_t *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        buffer->capacity = MAXIMUM(buffer->size + size, buffer->capacity * 2 + 64);
        buffer->data = memory_resize(buffer->data, buffer->capacity);
    }
    return buffer->data + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size)
        memcpy(buffer_reserve(buffer, size), data, size);
    buffer->size += size;
}

void buffer_append_string(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_repeat(struct buffer *buffer, char character, size_t count)
{
    memset(buffer_reserve(buffer, count), character, count);
    buffer->size += count;
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = memory_format_list(format, arguments);
    va_end(arguments);
    buffer_append_string(buffer, text);
}

void buffer_signed_varint(struct buffer *buffer, int64_t value)
{
    uint8_t *out = buffer_reserve(buffer, VARINT_MAX_BYTES);
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)(value & 0x7f);
    buffer->size = (size_t)(out - buffer->data);
}

void buffer_sized(struct buffer *buffer, const void *data, size_t size)
{
    buffer_varint(buffer, size);
    buffer_append(buffer, data, size);
}

char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return (char *)buffer->data;
}

char *buffer_take_text(struct buffer *buffer)
{
    char *text = buffer_text(buffer);
    *buffer = (struct buffer){0};
    return text;
}

void buffer_deinit(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
