// The layer that turns UTF-16 into UTF-8, as PowerShell writes the former for `>`.
#include "formats/input/input.h"

enum { PROBE_BYTES = 512, REPLACEMENT = 0xfffd, UTF8_MAX_BYTES = 4, PAIR_BYTES = 4 };

struct utf16_layer {
    struct input_layer layer;
    bool is_big_endian;
};

static uint32_t unit_at(const uint8_t *at, bool is_big_endian)
{
    return (uint32_t)at[!is_big_endian] << 8 | at[is_big_endian];
}

static size_t encode(uint32_t point, uint8_t *out)
{
    static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (size_t i = size; --i; point >>= 6)
        out[i] = (uint8_t)(0x80 | (point & 0x3f));
    out[0] = (uint8_t)(leads[size] | point);
    return size;
}

// Takes one character. Half of a pair, or of a unit, gives the replacement character.
static uint32_t decode(struct reader *text, bool is_big_endian)
{
    struct bytes first = reader_bytes(text, 2);
    uint32_t unit = first.size ? unit_at(first.data, is_big_endian) : REPLACEMENT;
    if (unit >> 11 != 0xd800 >> 11)
        return unit;
    uint32_t low = text->left >= 2 ? unit_at(text->next, is_big_endian) : 0;
    if (unit >= 0xdc00 || low >> 10 != 0xdc00 >> 10)
        return REPLACEMENT;
    reader_bytes(text, 2);
    return 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
}

static size_t fill(struct input_layer *layer, struct input_stream *input, uint8_t *out, size_t size)
{
    bool is_big_endian = CONTAINER_OF(layer, struct utf16_layer, layer)->is_big_endian;
    struct bytes block = input_peek(input->below, PAIR_BYTES);
    struct reader text = reader_of(block);
    size_t least = block.size < PAIR_BYTES ? 1 : PAIR_BYTES;
    size_t count = 0;
    while (text.left >= least && size - count >= UTF8_MAX_BYTES) {
        uint32_t point = decode(&text, is_big_endian);
        if (point < 0x80)
            out[count++] = (uint8_t)point;
        else
            count += encode(point, out + count);
    }
    input_skip(input->below, block.size - text.left);
    return count;
}

// Without a mark, it shows by its ASCII: a good part of the units, and no NUL.
static bool seems_utf16(struct bytes head, bool is_big_endian)
{
    size_t units = MINIMUM(head.size, (size_t)PROBE_BYTES) / 2;
    size_t ascii = 0;
    for (size_t i = 0; i < units; i++) {
        uint32_t unit = unit_at(head.data + 2 * i, is_big_endian);
        if (!unit)
            return false;
        ascii += unit < 0x80;
    }
    return ascii > units / 4;
}

static bool take_mark(struct input_stream *input, const char *mark)
{
    size_t size = strlen(mark);
    struct bytes head = input_peek(input, size);
    bool is_marked = head.size >= size && memcmp(head.data, mark, size) == 0;
    input_skip(input, is_marked ? size : 0);
    return is_marked;
}

static void push(struct input_stream *input, bool is_big_endian)
{
    struct utf16_layer *utf16 = ALLOCATE(struct utf16_layer, 1);
    *utf16 = (struct utf16_layer){{fill}, is_big_endian};
    input_push(input, &utf16->layer);
}

void input_decode_text(struct input_stream *input)
{
    if (take_mark(input, "\xef\xbb\xbf"))
        return;
    if (take_mark(input, "\xfe\xff") || seems_utf16(input_peek(input, PROBE_BYTES), true))
        push(input, true);
    else if (take_mark(input, "\xff\xfe") || seems_utf16(input_peek(input, PROBE_BYTES), false))
        push(input, false);
}
