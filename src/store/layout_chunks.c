#include "store/layout_chunks.h"

enum { ALIGNMENT_POWERS = 31 };

static type_id decode_type_id(const struct row_decoder *decoder, struct reader *column)
{
    return reader_index(column, arrlenu(decoder->profile->names.layouts.types));
}

static uint64_t decode_up_to(struct reader *column, uint64_t most)
{
    uint64_t number = reader_varint(column);
    if (number > most)
        reader_fail(column);
    return MINIMUM(number, most);
}

static void encode_alignment(struct buffer *column, uint32_t alignment)
{
    buffer_varint(column, (uint64_t)__builtin_ctz(alignment));
}

static uint32_t decode_alignment(struct reader *column)
{
    return UINT32_C(1) << decode_up_to(column, ALIGNMENT_POWERS - 1);
}

size_t count_types(const struct row_encoder *encoder)
{
    return arrlenu(encoder->names->layouts.types);
}

void encode_type(struct row_encoder *encoder, size_t row)
{
    const struct type *type = &encoder->names->layouts.types[row];
    struct buffer *columns = encoder->columns;
    uint64_t head[] = {type->kind, type->name, type->size, type->element, type->file, type->line};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        buffer_varint(&columns[0], head[i]);
    encode_alignment(&columns[0], type->alignment);
    buffer_varint(&columns[0], arrlenu(type->members));
    uint64_t offset_bits = 0;
    array_each (member, type->members) {
        buffer_varint(&columns[1], member->kind);
        buffer_varint(&columns[1], member->offset_bits - offset_bits);
        buffer_varint(&columns[1], member->size_bits);
        encode_alignment(&columns[1], member->alignment);
        buffer_varint(&columns[2], member->name);
        buffer_varint(&columns[2], member->type_name);
        buffer_varint(&columns[2], member->type);
        offset_bits = member->offset_bits;
    }
}

bool decode_type(struct row_decoder *decoder)
{
    struct reader *columns = decoder->columns;
    struct type type = {.kind = reader_index(&columns[0], TYPE_KIND_COUNT)};
    type.name = decode_string_id(decoder, &columns[0]);
    type.size = decode_up_to(&columns[0], LAYOUT_MAX_BYTES);
    type.element = decode_type_id(decoder, &columns[0]);
    type.file = decode_string_id(decoder, &columns[0]);
    type.line = reader_index(&columns[0], UINT32_MAX);
    type.alignment = decode_alignment(&columns[0]);
    uint64_t offset_bits = 0;
    for (uint64_t left =
             decode_up_to(&columns[0], type_has_members(&type) ? LAYOUT_MAX_MEMBERS : 0);
         left && row_decoder_ok(decoder); left--) {
        struct member member = {.kind = reader_index(&columns[1], MEMBER_KIND_COUNT)};
        member.offset_bits = offset_bits += decode_up_to(&columns[1], type.size * 8 - offset_bits);
        member.size_bits = decode_up_to(&columns[1], type.size * 8 - offset_bits);
        member.alignment = decode_alignment(&columns[1]);
        member.name = decode_string_id(decoder, &columns[2]);
        member.type_name = decode_string_id(decoder, &columns[2]);
        member.type = decode_type_id(decoder, &columns[2]);
        arrput(type.members, member);
    }
    if (!row_decoder_ok(decoder)) {
        arrfree(type.members);
        return false;
    }
    struct layouts *layouts = &decoder->profile->names.layouts;
    size_t row = arrlenu(layouts->types);
    return layouts_intern_type(layouts, type) == row;
}

size_t count_data_uses(const struct row_encoder *encoder)
{
    return arrlenu(encoder->names->layouts.uses);
}

void encode_data_use(struct row_encoder *encoder, size_t row)
{
    const struct data_use *use = &encoder->names->layouts.uses[row];
    encode_difference(encoder, &encoder->columns[0], use->address);
    buffer_varint(&encoder->columns[1], use->module);
    buffer_varint(&encoder->columns[2], use->kind);
    buffer_varint(&encoder->columns[2], use->type);
    buffer_varint(&encoder->columns[2], use->through);
    buffer_varint(&encoder->columns[3], use->offset);
    buffer_varint(&encoder->columns[3], use->size);
}

bool decode_data_use(struct row_decoder *decoder)
{
    struct reader *columns = decoder->columns;
    struct data_use use = {.address = decode_difference(decoder, &columns[0])};
    use.module = reader_index(&columns[1], arrlenu(decoder->profile->modules));
    use.kind = reader_index(&columns[2], USE_KIND_COUNT);
    use.type = decode_type_id(decoder, &columns[2]);
    use.through = decode_string_id(decoder, &columns[2]);
    use.offset = decode_up_to(&columns[3], 2 * LAYOUT_MAX_BYTES);
    use.size = (uint16_t)decode_up_to(&columns[3], UINT16_MAX);
    if (!row_decoder_ok(decoder) || (use.kind == USE_TYPED) != (use.type != 0))
        return false;
    layouts_add_use(&decoder->profile->names.layouts, use);
    return true;
}
