#include "store/counted_chunks.h"

#include "store/event_chunks.h"

enum { IS_TIME = 1, IS_USER_ONLY = 2, FLAG_VALUES = 4 };

size_t countings_count(const struct row_encoder *encoder)
{
    size_t count = 0;
    counted_each (series, encoder->profile)
        count++;
    return count;
}

// Counted series follow each other, as profile_add_counted() demands.
void countings_encode(struct row_encoder *encoder, size_t row)
{
    const struct series *series = profile_find_series(encoder->profile, SERIES_COUNTED) + row;
    const struct counting *counting = &series->counting;
    const uint64_t values[] = {
        (uint64_t)(series - encoder->profile->series),
        counting->basis,
        counting->precision,
        (counting->is_time ? IS_TIME : 0) | (counting->is_user_only ? IS_USER_ONLY : 0),
        counting->period,
        counting->frequency_hz,
        counting->lost,
        counting->throttles,
        counting->total,
        counting->enabled_ns,
        counting->running_ns,
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        buffer_varint(encoder->columns, values[i]);
    store_encode_text(encoder->columns, series->spelling);
}

bool countings_decode(struct row_decoder *decoder)
{
    struct profile *profile = decoder->profile;
    struct reader *column = decoder->columns;
    size_t id = reader_index(column, arrlenu(profile->series));
    struct counting counting = {.basis = reader_index(column, COUNTING_BASIS_COUNT)};
    counting.precision = reader_index(column, PRECISION_COUNT);
    uint32_t flags = reader_index(column, FLAG_VALUES);
    counting.is_time = flags & IS_TIME;
    counting.is_user_only = flags & IS_USER_ONLY;
    counting.period = reader_varint(column);
    counting.frequency_hz = reader_varint(column);
    counting.lost = reader_varint(column);
    counting.throttles = reader_varint(column);
    // It is that of the whole run.
    counting.total = reader_varint(column) * !profile->run.dropped_ns;
    counting.enabled_ns = reader_varint(column);
    counting.running_ns = reader_varint(column);
    struct bytes spelling = reader_sized(column);
    if (!row_decoder_ok(decoder) || !id)
        return false;
    struct series *series = &profile->series[id];
    if (series->type != SERIES_COUNTED &&
        (series->time_ns || series->period_ns ||
         (series[-1].type != SERIES_COUNTED && profile_find_series(profile, SERIES_COUNTED))))
        return false;
    series->type = SERIES_COUNTED;
    series->counting = counting;
    memory_replace_string(&series->spelling, spelling.size ? store_copy_text(spelling) : NULL);
    return true;
}

void weighted_encode(struct row_encoder *encoder, size_t row)
{
    uint64_t weight = encoder->profile->series[encoder->group].value[row];
    events_encode_sample(encoder, row);
    buffer_signed_varint(&encoder->columns[4], (int64_t)(weight - encoder->previous_value));
    encoder->previous_value = weight;
}

bool weighted_decode(struct row_decoder *decoder)
{
    uint64_t weight = decoder->previous_value +=
        (uint64_t)reader_signed_varint(&decoder->columns[4]);
    if (decoder->columns[4].failed || decoder->group >= arrlenu(decoder->profile->series))
        return false;
    struct series *series = &decoder->profile->series[decoder->group];
    if (weight >= COUNTING_MOST_EVENTS - series->weight ||
        !events_decode_instant(decoder, SERIES_COUNTED))
        return false;
    if (arrlenu(series->value) < series_count(series)) {
        arrput(series->value, weight);
        series->weight += weight;
    }
    return true;
}
