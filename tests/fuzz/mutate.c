#include "mutate.h"

#include <ctype.h>
#include <inttypes.h>

#include "formats/pprof/wire.h"

uint64_t mutate_pick_number(uint64_t *random)
{
    static const unsigned ends[] = {8, 16, 31, 32, 53, 62, 63, 64};
    size_t kind = random_below(random, 4);
    if (kind == 0)
        return random_below(random, 8);
    size_t bits = kind == 1 ? random_below(random, 64) : ends[random_below(random, COUNT_OF(ends))];
    return (bits < 64 ? UINT64_C(1) << bits : 0) + random_below(random, 4) - 2;
}

void mutate_replace(struct buffer *input, size_t at, size_t size, struct bytes with)
{
    struct buffer result = {0};
    struct bytes rest = bytes_slice(buffer_bytes(input), at + size, UINT64_MAX);
    buffer_append(&result, input->data, at);
    buffer_append(&result, with.data, with.size);
    buffer_append(&result, rest.data, rest.size);
    buffer_deinit(input);
    *input = result;
}

void mutate_varint(uint64_t *random, struct buffer *input, size_t at, size_t size)
{
    size_t start = at + random_below(random, size + 1), end = start;
    while (start > at && input->data[start - 1] & 0x80)
        start--;
    while (end < at + size && input->data[end++] & 0x80)
        continue;
    AUTO_BUFFER struct buffer number = {0};
    buffer_varint(&number, mutate_pick_number(random));
    mutate_replace(input, start, end - start, buffer_bytes(&number));
}

static int is_in_line(int character)
{
    return character != '\n';
}

// The first run of such characters that ends after a random place.
static struct bytes pick_run(uint64_t *random, const struct buffer *input, int (*belongs)(int))
{
    size_t start = random_below(random, input->size + 1);
    while (start < input->size && !belongs(input->data[start]))
        start++;
    size_t end = start;
    while (start > 0 && belongs(input->data[start - 1]))
        start--;
    while (end < input->size && belongs(input->data[end]))
        end++;
    return (struct bytes){input->data + start, end - start};
}

void mutate_text(uint64_t *random, struct buffer *input)
{
    if (!input->size)
        return;
    AUTO_BUFFER struct buffer with = {0};
    size_t kind = random_below(random, 8);
    struct bytes old = pick_run(random, input, kind < 5 ? isdigit : is_in_line);
    uint64_t number = mutate_pick_number(random);
    if (kind < 3) {
        buffer_format(&with, "%s%" PRIu64, random_below(random, 8) ? "" : "-", number);
    } else if (kind < 5) {
        // Times are often given in a larger unit than they are kept in.
        uint64_t unit = kind == 3 ? 1000 : 1000000000;
        buffer_format(&with, "%" PRIu64 ".%0*" PRIu64, number / unit, kind == 3 ? 3 : 9,
                      number % unit);
    } else if (kind < 7) {
        struct bytes line = pick_run(random, input, is_in_line);
        buffer_append(&with, line.data, line.size);
        buffer_append_string(&with, "\n");
        old.size = 0;
    }
    mutate_replace(input, (size_t)(old.data - input->data), old.size, buffer_bytes(&with));
}

void mutate_word(uint64_t *random, struct buffer *input)
{
    size_t size = (size_t[]){2, 4, 8, 8}[random_below(random, 4)];
    uint64_t number = mutate_pick_number(random);
    if (input->size >= size)
        memcpy(input->data + random_below(random, input->size / size) * size, &number, size);
}

void mutate_message(uint64_t *random, struct buffer *input)
{
    struct reader message = reader_of(buffer_bytes(input));
    struct wire_field field, chosen = {0};
    size_t start = 0, end = 0;
    for (size_t at = 0, count = 1; wire_next(&message, &field); at = input->size - message.left) {
        if (random_below(random, count++) != 0)
            continue;
        chosen = field;
        start = at;
        end = input->size - message.left;
    }
    // It is a text, or a packed run of numbers.
    if (message.failed || !chosen.number) {
        mutate_varint(random, input, 0, input->size);
        return;
    }
    AUTO_BUFFER struct buffer with = {0}, part = {0};
    size_t kind = random_below(random, 10);
    unsigned number = (unsigned)(kind == 0 ? 1 + random_below(random, 15) : chosen.number);
    if (kind == 1)
        end = start;
    if (kind != 2 && chosen.type == WIRE_SIZED) {
        buffer_append(&part, chosen.bytes.data, chosen.bytes.size);
        mutate_message(random, &part);
        wire_put_part(&with, number, &part);
    } else if (kind != 2) {
        wire_put_number(&with, number, mutate_pick_number(random));
    }
    mutate_replace(input, start, end - start, buffer_bytes(&with));
}
