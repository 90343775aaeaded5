#include "store/access_chunks.h"

size_t accesses_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->accesses.rows);
}

void accesses_encode(struct row_encoder *encoder, size_t row)
{
    const struct access_summary *summary = &encoder->profile->accesses.rows[row];
    struct buffer *columns = encoder->columns;
    buffer_varint(&columns[0], summary->module);
    encode_difference(encoder, &columns[0], summary->address);
    buffer_varint(&columns[1], summary->samples);
    buffer_varint(&columns[1], summary->sharing.compared);
    buffer_varint(&columns[1], summary->sharing.same_line);
    buffer_varint(&columns[1], summary->sharing.same_address);
    buffer_varint(&columns[2], summary->span_bytes);
    buffer_varint(&columns[2], summary->rounds);
    buffer_varint(&columns[3], summary->crossings);
    buffer_varint(&columns[3], summary->alignment);
    buffer_varint(&columns[3], summary->pace);
    if (access_has_stride(summary))
        buffer_signed_varint(&columns[3], summary->stride_bytes);
}

bool accesses_decode(struct row_decoder *decoder)
{
    struct reader *columns = decoder->columns;
    struct access_summary summary = {0};
    summary.module = reader_index(&columns[0], arrlenu(decoder->profile->modules));
    summary.address = decode_difference(decoder, &columns[0]);
    summary.samples = reader_varint(&columns[1]);
    struct access_sharing *sharing = &summary.sharing;
    sharing->compared = reader_varint(&columns[1]);
    sharing->same_line = reader_varint(&columns[1]);
    sharing->same_address = reader_varint(&columns[1]);
    summary.span_bytes = reader_varint(&columns[2]);
    summary.rounds = reader_varint(&columns[2]);
    summary.crossings = reader_varint(&columns[3]);
    summary.alignment = (uint8_t)reader_index(&columns[3], ACCESS_LINE_BYTES + 1);
    summary.pace = reader_index(&columns[3], PACE_COUNT);
    if (access_has_stride(&summary))
        summary.stride_bytes = reader_signed_varint(&columns[3]);
    if (!row_decoder_ok(decoder) || !summary.samples || summary.crossings > summary.samples ||
        !summary.alignment || summary.stride_bytes == INT64_MIN ||
        sharing->compared > summary.samples || sharing->same_line > sharing->compared ||
        sharing->same_address > sharing->same_line)
        return false;
    access_table_add(&decoder->profile->accesses, summary);
    return true;
}
