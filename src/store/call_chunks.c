#include "store/call_chunks.h"

size_t call_rows_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->call_counts);
}

void call_rows_encode(struct row_encoder *encoder, size_t row)
{
    const struct call_count *calls = &encoder->profile->call_counts[row];
    encode_difference(encoder, &encoder->columns[0], calls->entry);
    buffer_varint(&encoder->columns[1], calls->caller);
    buffer_varint(&encoder->columns[2], calls->state);
    buffer_varint(&encoder->columns[3], calls->count);
}

bool call_rows_decode(struct row_decoder *decoder)
{
    struct reader *columns = decoder->columns;
    size_t frame_count = arrlenu(decoder->profile->frames);
    uint64_t entry = decode_difference(decoder, &columns[0]);
    struct call_count calls = {
        .entry = (frame_id)entry,
        .caller = reader_index(&columns[1], frame_count),
        .state = reader_index(&columns[2], ENTRY_STATE_COUNT),
        .count = reader_varint(&columns[3]),
    };
    if (!row_decoder_ok(decoder) || !entry || entry >= frame_count)
        return false;
    arrput(decoder->profile->call_counts, calls);
    return true;
}
