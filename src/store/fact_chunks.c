#include "store/fact_chunks.h"

void fact_encode(struct buffer *column, const struct run *run, const struct run_field *field)
{
    bool is_text = field->type == RUN_TEXT;
    store_encode_text(column, field->key);
    store_encode_text(column, is_text ? *run_text(run, field) : NULL);
    buffer_varint(column, is_text ? 0 : *run_number(run, field));
}

bool fact_decode(struct reader *column, struct run *run, uint64_t *guess)
{
    struct bytes key = reader_sized(column);
    struct bytes text = reader_sized(column);
    uint64_t number = reader_varint(column);
    for (size_t i = 0; key.size && !column->failed && i < run_field_count; i++) {
        const struct run_field *field = &run_fields[(*guess)++ % run_field_count];
        if (strlen(field->key) != key.size || memcmp(field->key, key.data, key.size) != 0)
            continue;
        if (field->type == RUN_TEXT)
            memory_replace_string(run_text(run, field), text.size ? store_copy_text(text) : NULL);
        else
            *run_number(run, field) = number;
        break;
    }
    return !column->failed;
}
