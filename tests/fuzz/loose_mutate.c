// Each chunk and each column is as likely to change as any other, however short it is.
#include "loose_recording.h"
#include "mutate.h"
#include "store/format.h"

enum { TAG_BYTES = 4 };

static struct bytes pick_piece(uint64_t *random, struct bytes whole, const char *mark)
{
    struct reader input = reader_of(whole);
    struct bytes chosen = loose_take_until(&input, mark);
    for (size_t count = 2; input.left; count++) {
        struct bytes piece = loose_take_until(&input, mark);
        chosen = random_below(random, count) ? chosen : piece;
    }
    return chosen;
}

static void make_fact(uint64_t *random, struct buffer *chunk)
{
    static const char *const texts[] = {"", "bpf", "ptrace", "a\tb\n\x1b", "x = y / 0", "1 2,3"};
    const struct run_field *field = &run_fields[random_below(random, run_field_count)];
    buffer_append_string(chunk, LOOSE_CHUNK "INFO");
    buffer_varint(chunk, 0);
    buffer_varint(chunk, 1);
    buffer_append_string(chunk, LOOSE_COLUMN);
    store_encode_text(chunk, field->key);
    store_encode_text(chunk, texts[random_below(random, COUNT_OF(texts))]);
    buffer_varint(chunk, mutate_pick_number(random));
}

static void double_rows(struct bytes chunk, struct buffer *doubled)
{
    struct reader input = reader_of(chunk);
    struct reader head = reader_of(loose_take_until(&input, LOOSE_COLUMN));
    struct bytes tag = reader_bytes(&head, TAG_BYTES);
    buffer_append(doubled, tag.data, tag.size);
    buffer_varint(doubled, reader_varint(&head));
    buffer_varint(doubled, 2 * reader_varint(&head));
    while (input.left) {
        struct bytes column = loose_take_until(&input, LOOSE_COLUMN);
        buffer_append_string(doubled, LOOSE_COLUMN);
        for (int i = 0; i < 2; i++)
            buffer_append(doubled, column.data, column.size);
    }
}

void loose_mutate(uint64_t *random, struct buffer *input)
{
    struct bytes chunk = pick_piece(random, buffer_bytes(input), LOOSE_CHUNK);
    if (!chunk.size)
        return;
    size_t start = (size_t)(chunk.data - input->data);
    AUTO_BUFFER struct buffer with = {0};
    size_t kind = random_below(random, 16);
    if (kind < 4) {
        make_fact(random, &with);
        // A later chunk of facts would undo it.
        mutate_replace(input, kind ? input->size : start + chunk.size, 0, buffer_bytes(&with));
    } else if (kind < 6) {
        struct bytes other = pick_piece(random, buffer_bytes(input), LOOSE_CHUNK);
        buffer_append_string(&with, LOOSE_CHUNK);
        buffer_append(&with, other.data, other.size);
        mutate_replace(input, start + chunk.size, 0, buffer_bytes(&with));
    } else if (kind < 8) {
        if (kind == 7)
            double_rows(chunk, &with);
        mutate_replace(input, start, chunk.size, buffer_bytes(&with));
    } else {
        struct bytes column = pick_piece(random, chunk, LOOSE_COLUMN);
        if (column.size)
            mutate_varint(random, input, (size_t)(column.data - input->data), column.size);
    }
}
