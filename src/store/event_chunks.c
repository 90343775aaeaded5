#include "store/event_chunks.h"

size_t events_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->series[encoder->group].stack);
}

void events_encode_sample(struct row_encoder *encoder, size_t row)
{
    const struct series *series = &encoder->profile->series[encoder->group];
    encode_difference(encoder, &encoder->columns[0], series->time_ns[row]);
    encode_fresh_id(encoder, &encoder->columns[1], series->stack[row]);
    buffer_varint(&encoder->columns[2], series->thread[row]);
    buffer_varint(&encoder->columns[3], series->cpu[row]);
}

bool events_decode_instant(struct row_decoder *decoder, enum series_type type)
{
    struct profile *profile = decoder->profile;
    uint64_t time_ns = decode_difference(decoder, &decoder->columns[0]);
    stack_id stack = decode_fresh_id(decoder, &decoder->columns[1], arrlenu(profile->stacks));
    thread_id thread = reader_index(&decoder->columns[2], arrlenu(profile->threads));
    uint32_t cpu = reader_index(&decoder->columns[3], UINT16_MAX + 1);
    if (!row_decoder_ok(decoder) || !stack || !thread || decoder->group >= arrlenu(profile->series))
        return false;
    struct series *series = &profile->series[decoder->group];
    if (!decode_kept_time(decoder, &time_ns))
        return true;
    if (series->type != type || (type == SERIES_SAMPLES && !series->period_ns) ||
        (arrlenu(series->time_ns) && time_ns < arrlast(series->time_ns)))
        return false;
    series_add(series, time_ns, stack, thread, (uint16_t)cpu);
    return true;
}

bool events_decode_sample(struct row_decoder *decoder)
{
    return events_decode_instant(decoder, SERIES_SAMPLES);
}

void events_encode_span(struct row_encoder *encoder, size_t row)
{
    const struct series *series = &encoder->profile->series[encoder->group];
    struct buffer *columns = encoder->columns;
    events_encode_sample(encoder, row);
    buffer_varint(&columns[4], series->duration_ns[row]);
    buffer_varint(&columns[5], series->kind[row]);
    buffer_signed_varint(&columns[6], (int64_t)(series->value[row] - encoder->previous_value));
    encoder->previous_value = series->value[row];
    buffer_varint(&columns[7], series->peer[row]);
    buffer_varint(&columns[8], series->detail[row]);
}

bool events_decode_span(struct row_decoder *decoder)
{
    struct profile *profile = decoder->profile;
    struct reader *columns = decoder->columns;
    struct span_row span = {
        .time_ns = decode_difference(decoder, &columns[0]),
        .stack = decode_fresh_id(decoder, &columns[1], arrlenu(profile->stacks)),
        .thread = reader_index(&columns[2], arrlenu(profile->threads)),
        .cpu = (uint16_t)reader_index(&columns[3], UINT16_MAX + 1),
        .duration_ns = reader_varint(&columns[4]),
        .kind = (uint16_t)reader_index(&columns[5], UINT16_MAX + 1),
        .value = decoder->previous_value += (uint64_t)reader_signed_varint(&columns[6]),
        .peer = reader_index(&columns[7], arrlenu(profile->threads)),
        .detail = reader_index(&columns[8], intern_count(&profile->details)),
    };
    for (size_t i = 0; i < STORE_MAX_COLUMNS; i++)
        if (columns[i].failed)
            return false;
    if (decoder->group >= arrlenu(profile->series) || span.time_ns > STORE_LATEST_NS ||
        span.duration_ns > STORE_LATEST_NS)
        return false;
    struct series *series = &profile->series[decoder->group];
    if (!series_has_spans(series) || (!span.thread && series->type < SERIES_GAPS))
        return false;
    uint64_t end_ns = span.time_ns + span.duration_ns;
    decode_kept_time(decoder, &span.time_ns);
    if (decode_kept_time(decoder, &end_ns)) {
        span.duration_ns = end_ns - span.time_ns;
        series_add_span(series, &span);
    }
    return true;
}
