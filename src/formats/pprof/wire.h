// The wire format of Protocol Buffers: a message is a run of numbered fields, in any order.
#pragma once

#include "base/buffer.h"

enum wire_type { WIRE_VARINT, WIRE_FIXED_64, WIRE_SIZED, WIRE_FIXED_32 = 5 };

enum { WIRE_TYPE_BITS = 3 };

struct wire_field {
    uint64_t number;
    enum wire_type type;
    uint64_t value;     // 0 for WIRE_SIZED
    struct bytes bytes; // empty for the others
};

// Returns false at the end of the message, and where it is malformed, which fails the reader.
static inline bool wire_next(struct reader *message, struct wire_field *field)
{
    if (!message->left)
        return false;
    uint64_t key = reader_varint(message);
    *field = (struct wire_field){key >> WIRE_TYPE_BITS, key % (1 << WIRE_TYPE_BITS)};
    if (field->type == WIRE_VARINT)
        field->value = reader_varint(message);
    else if (field->type == WIRE_SIZED)
        field->bytes = reader_sized(message);
    else if (field->type == WIRE_FIXED_64 || field->type == WIRE_FIXED_32)
        field->value = reader_unsigned(message, field->type == WIRE_FIXED_64 ? 8 : 4);
    else
        reader_fail(message);
    if (!field->number)
        reader_fail(message);
    return !message->failed;
}

// A field that is left out reads as 0, so 0 is not written.
static inline void wire_put_number(struct buffer *message, unsigned number, uint64_t value)
{
    if (!value)
        return;
    buffer_varint(message, number << WIRE_TYPE_BITS | WIRE_VARINT);
    buffer_varint(message, value);
}

static inline void wire_put_bytes(struct buffer *message, unsigned number, struct bytes bytes)
{
    buffer_varint(message, number << WIRE_TYPE_BITS | WIRE_SIZED);
    buffer_sized(message, bytes.data, bytes.size);
}

// Puts a message, or a packed run of numbers, and empties it for the next.
static inline void wire_put_part(struct buffer *message, unsigned number, struct buffer *part)
{
    wire_put_bytes(message, number, buffer_bytes(part));
    part->size = 0;
}
