#include "store/heap_chunks.h"

size_t heaps_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->heaps);
}

void heaps_encode(struct row_encoder *encoder, size_t row)
{
    store_encode_text(encoder->columns, encoder->profile->heaps[row].name);
    buffer_varint(encoder->columns, encoder->profile->heaps[row].sample_bytes);
}

bool heaps_decode(struct row_decoder *decoder)
{
    struct bytes name = reader_sized(decoder->columns);
    uint64_t sample_bytes = reader_index(decoder->columns, UINT32_MAX);
    if (!row_decoder_ok(decoder) || arrlenu(decoder->profile->heaps) == HEAP_MAX_COUNT)
        return false;
    arrput(decoder->profile->heaps, ((struct heap){store_copy_text(name), sample_bytes}));
    return true;
}

size_t origins_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->origins);
}

void origins_encode(struct row_encoder *encoder, size_t row)
{
    const struct origin *origin = &encoder->profile->origins[row];
    encode_fresh_id(encoder, &encoder->columns[0], origin->stack);
    buffer_varint(&encoder->columns[1], origin->thread);
    buffer_varint(&encoder->columns[1], origin->cpu);
    buffer_varint(&encoder->columns[2], origin->heap);
    buffer_varint(&encoder->columns[2], origin->kind);
}

bool origins_decode(struct row_decoder *decoder)
{
    struct profile *profile = decoder->profile;
    struct reader *columns = decoder->columns;
    struct origin origin = {decode_fresh_id(decoder, &columns[0], arrlenu(profile->stacks))};
    origin.thread = reader_index(&columns[1], arrlenu(profile->threads));
    origin.cpu = (uint16_t)reader_index(&columns[1], UINT16_MAX + 1);
    origin.heap = reader_index(&columns[2], arrlenu(profile->heaps));
    origin.kind = (uint16_t)reader_index(&columns[2], ORIGIN_KIND_COUNT);
    if (!row_decoder_ok(decoder) || !origin.thread ||
        (!origin.stack && !origin_ends_process(origin.kind)))
        return false;
    arrput(profile->origins, origin);
    return true;
}

size_t heap_events_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->heap_events);
}

void heap_events_encode(struct row_encoder *encoder, size_t row)
{
    const struct heap_event *event = &encoder->profile->heap_events[row];
    buffer_varint(&encoder->columns[0], event->time_ns - encoder->previous);
    encoder->previous = event->time_ns;
    encode_fresh_id(encoder, &encoder->columns[1], event->origin);
    buffer_varint(&encoder->columns[2], event->value);
}

static bool is_of_dropped_block(const struct row_decoder *decoder, struct heap_event *event)
{
    const struct profile *profile = decoder->profile;
    if (!profile->run.dropped_ns)
        return false;
    struct origin origin = profile->origins[event->origin];
    return !decode_kept_time(decoder, &event->time_ns) || !event->time_ns ||
           (!origin_makes_block(origin.kind) && !origin_ends_process(origin.kind) &&
            event->value >= heap_block_count(&profile->heaps[origin.heap]));
}

bool heap_events_decode(struct row_decoder *decoder)
{
    struct reader *columns = decoder->columns;
    struct heap_event event = {
        .time_ns = decoder->previous += reader_varint(&columns[0]),
        .origin = decode_fresh_id(decoder, &columns[1], arrlenu(decoder->profile->origins)),
        .value = reader_varint(&columns[2]),
    };
    if (!row_decoder_ok(decoder) || !event.origin || event.time_ns > STORE_LATEST_NS)
        return false;
    return is_of_dropped_block(decoder, &event) || heap_apply(decoder->profile, &event);
}
