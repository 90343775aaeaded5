#include "store/call_chunks.h"

enum { COUNT_IS_ESTIMATE = 1, COUNT_HAS_MISSED = 2, COUNT_FLAG_VALUES = 4 };

size_t call_entries_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->call_entries);
}

void call_entries_encode(struct row_encoder *encoder, size_t row)
{
    const struct call_entry *entry = &encoder->profile->call_entries[row];
    encode_difference(encoder, &encoder->columns[0], entry->frame);
    buffer_varint(&encoder->columns[1], entry->state);
}

bool call_entries_decode(struct row_decoder *decoder)
{
    uint64_t frame = decode_difference(decoder, &decoder->columns[0]);
    struct call_entry entry = {(frame_id)frame,
                               reader_index(&decoder->columns[1], ENTRY_STATE_COUNT)};
    if (!row_decoder_ok(decoder) || !frame || frame >= arrlenu(decoder->profile->frames))
        return false;
    arrput(decoder->profile->call_entries, entry);
    return true;
}

size_t call_rows_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->call_counts);
}

void call_rows_encode(struct row_encoder *encoder, size_t row)
{
    const struct call_count *calls = &encoder->profile->call_counts[row];
    encode_difference(encoder, &encoder->columns[0], calls->entry);
    buffer_varint(&encoder->columns[1], calls->caller);
    buffer_varint(&encoder->columns[2], calls->count);
    buffer_varint(&encoder->columns[3], (calls->deviation ? COUNT_IS_ESTIMATE : 0) |
                                            (calls->has_missed ? COUNT_HAS_MISSED : 0));
    if (calls->deviation) {
        buffer_varint(&encoder->columns[3], calls->deviation);
        buffer_varint(&encoder->columns[3], calls->bias);
    }
}

bool call_rows_decode(struct row_decoder *decoder)
{
    struct reader *columns = decoder->columns;
    uint64_t entry = decode_difference(decoder, &columns[0]);
    uint32_t flags = reader_index(&columns[3], COUNT_FLAG_VALUES);
    struct call_count calls = {
        .entry = (uint32_t)entry,
        .caller = reader_index(&columns[1], arrlenu(decoder->profile->frames)),
        .count = reader_varint(&columns[2]),
        .has_missed = flags & COUNT_HAS_MISSED,
    };
    if (flags & COUNT_IS_ESTIMATE) {
        calls.deviation = reader_varint(&columns[3]);
        calls.bias = reader_varint(&columns[3]);
    }
    if (!row_decoder_ok(decoder) || entry >= arrlenu(decoder->profile->call_entries))
        return false;
    arrput(decoder->profile->call_counts, calls);
    return true;
}
