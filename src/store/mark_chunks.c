#include "store/mark_chunks.h"

void mark_batch_deinit(struct mark_batch *batch)
{
    buffer_deinit(&batch->times);
    buffer_deinit(&batch->codes);
    buffer_deinit(&batch->values);
    *batch = (struct mark_batch){0};
}

void mark_batch_follow(const struct mark_batch *batch, thread_id thread,
                       const struct mark_name *names, struct open_zones *open)
{
    struct reader times = reader_of(buffer_bytes(&batch->times));
    struct reader codes = reader_of(buffer_bytes(&batch->codes));
    for (uint64_t time_ns = 0; codes.left;) {
        time_ns += reader_varint(&times);
        uint64_t code = reader_varint(&codes);
        if (names[code >> 1].kind == MARK_ZONE)
            open_zones_add(open, thread, time_ns, (mark_name_id)(code >> 1), code & 1);
    }
}

size_t mark_names_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->zones.names);
}

void mark_names_encode(struct row_encoder *encoder, size_t row)
{
    const struct mark_name *name = &encoder->profile->zones.names[row];
    buffer_varint(encoder->columns, name->kind);
    store_encode_text(encoder->columns, name->name);
    store_encode_text(encoder->columns, name->file);
    buffer_varint(encoder->columns, name->line);
}

bool mark_names_decode(struct row_decoder *decoder)
{
    struct mark_name **names = &decoder->profile->zones.names;
    enum mark_kind kind = reader_index(decoder->columns, MARK_KIND_COUNT);
    struct bytes name = reader_sized(decoder->columns);
    struct bytes file = reader_sized(decoder->columns);
    uint32_t line = reader_index(decoder->columns, (size_t)UINT32_MAX + 1);
    if (!row_decoder_ok(decoder) || arrlenu(*names) == MARK_MAX_NAMES)
        return false;
    arrput(*names, ((struct mark_name){kind, store_copy_text(name), store_copy_text(file), line}));
    return true;
}

bool marks_decode(struct row_decoder *decoder)
{
    struct profile *profile = decoder->profile;
    struct reader *columns = decoder->columns;
    uint64_t time_ns = decoder->previous += reader_varint(&columns[0]);
    uint32_t code = reader_index(&columns[1], 2 * arrlenu(profile->zones.names));
    struct raw_mark mark = {time_ns, 0, decoder->group, (mark_name_id)(code >> 1), code & 1};
    if (profile->zones.names[mark.name].kind == MARK_COUNTER) {
        uint64_t bits = reader_u64(&columns[2]);
        memcpy(&mark.value, &bits, sizeof bits);
    }
    if (!row_decoder_ok(decoder) || !mark.name || time_ns > STORE_LATEST_NS || !mark.thread ||
        mark.thread >= arrlenu(profile->threads) || !__builtin_isfinite(mark.value))
        return false;
    if (decode_kept_time(decoder, &time_ns)) {
        mark.time_ns = time_ns;
        mark_log_add(&profile->zones.marks, &mark);
    } else if (profile->zones.names[mark.name].kind == MARK_ZONE) {
        open_zones_add(&profile->zones.earlier, mark.thread, mark.time_ns, mark.name, mark.is_end);
    }
    return true;
}
