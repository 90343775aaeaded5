#include "remote/wire.h"

#include <errno.h>
#include <unistd.h>

enum { HEADER_BYTES = 5 };

struct bytes queue_bytes(const struct queue *queue)
{
    const struct buffer *buffer = &queue->buffer;
    return (struct bytes){buffer->data ? buffer->data + queue->start : (const uint8_t *)"",
                          buffer->size - queue->start};
}

// Moves no more bytes than were dropped, so the cost stays linear.
static void compact(struct queue *queue)
{
    struct bytes left = queue_bytes(queue);
    if (!queue->start || queue->start < left.size)
        return;
    memmove(queue->buffer.data, left.data, left.size);
    queue->buffer.size = left.size;
    queue->start = 0;
}

void queue_add(struct queue *queue, struct bytes bytes)
{
    compact(queue);
    if (bytes.size)
        buffer_append(&queue->buffer, bytes.data, bytes.size);
}

void queue_drop(struct queue *queue, size_t size)
{
    queue->start += size;
}

static ssize_t count_moved(ssize_t result)
{
    return result > 0 ? result : result < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
}

ssize_t queue_read(struct queue *queue, int descriptor)
{
    compact(queue);
    ssize_t count = count_moved(
        read(descriptor, buffer_reserve(&queue->buffer, WIRE_PIECE_BYTES), WIRE_PIECE_BYTES));
    queue->buffer.size += (size_t)MAXIMUM(count, 0);
    return count;
}

ssize_t queue_write(struct queue *queue, int descriptor, size_t most)
{
    struct bytes bytes = queue_bytes(queue);
    if (!bytes.size)
        return 0;
    ssize_t count = count_moved(write(descriptor, bytes.data, MINIMUM(bytes.size, most)));
    queue_drop(queue, (size_t)MAXIMUM(count, 0));
    return count;
}

void queue_deinit(struct queue *queue)
{
    buffer_deinit(&queue->buffer);
    *queue = (struct queue){0};
}

void wire_put(struct queue *queue, enum wire_type type, struct bytes payload)
{
    uint8_t header[HEADER_BYTES] = {(uint8_t)type};
    for (size_t i = 1; i < HEADER_BYTES; i++)
        header[i] = (uint8_t)(payload.size >> 8 * (i - 1));
    queue_add(queue, (struct bytes){header, sizeof header});
    queue_add(queue, payload);
}

void wire_put_numbers(struct queue *queue, enum wire_type type, const uint64_t *numbers,
                      size_t count)
{
    AUTO_BUFFER struct buffer payload = {0};
    for (size_t i = 0; i < count; i++)
        buffer_varint(&payload, numbers[i]);
    wire_put(queue, type, buffer_bytes(&payload));
}

enum wire_outcome wire_take(struct queue *queue, enum wire_type *type, struct bytes *payload)
{
    struct reader reader = reader_of(queue_bytes(queue));
    uint8_t number = reader_u8(&reader);
    uint32_t size = reader_u32(&reader);
    if (number >= WIRE_TYPE_COUNT || size > WIRE_MOST_BYTES)
        return WIRE_IS_GARBLED;
    *type = (enum wire_type)number;
    *payload = reader_bytes(&reader, size);
    if (reader.failed)
        return WIRE_WANTS_MORE;
    queue_drop(queue, HEADER_BYTES + (size_t)size);
    return WIRE_GOT_FRAME;
}
