#include "store/rename_chunks.h"

size_t rename_rows_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->renames);
}

void rename_rows_encode(struct row_encoder *encoder, size_t row)
{
    const struct rename *rename = &encoder->profile->renames[row];
    buffer_varint(&encoder->columns[0], rename->pid);
    buffer_varint(&encoder->columns[1], rename->frame);
    buffer_varint(&encoder->columns[2], rename->meant);
    encode_difference(encoder, &encoder->columns[3], rename->since_ns);
}

bool rename_rows_decode(struct row_decoder *decoder)
{
    struct reader *columns = decoder->columns;
    size_t frame_count = arrlenu(decoder->profile->frames);
    struct rename rename = {
        .pid = reader_index(&columns[0], (size_t)UINT32_MAX + 1),
        .frame = reader_index(&columns[1], frame_count),
        .meant = reader_index(&columns[2], frame_count),
        .since_ns = decode_difference(decoder, &columns[3]),
    };
    if (!row_decoder_ok(decoder) || !rename.frame || !rename.meant)
        return false;
    arrput(decoder->profile->renames, rename);
    return true;
}
