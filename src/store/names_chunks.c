// How the rows of each table in `struct names` are encoded and checked.
#include "base/array.h"
#include "store/layout_chunks.h"

static location_id decode_location_id(const struct row_decoder *decoder, struct reader *column)
{
    return reader_index(column, arrlenu(decoder->profile->names.locations));
}

static size_t count_strings(const struct row_encoder *encoder)
{
    return intern_count(&encoder->names->strings);
}

static void encode_string(struct row_encoder *encoder, size_t row)
{
    store_encode_text(encoder->columns, names_text(encoder->names, (string_id)row));
}

static bool decode_string(struct row_decoder *decoder)
{
    struct intern_table *strings = &decoder->profile->names.strings;
    struct bytes text = reader_sized(decoder->columns);
    size_t row = intern_count(strings);
    return row_decoder_ok(decoder) && intern_bytes(strings, text.data, text.size) == row;
}

static size_t count_functions(const struct row_encoder *encoder)
{
    return arrlenu(encoder->names->functions);
}

static void encode_function(struct row_encoder *encoder, size_t row)
{
    const struct function *function = &encoder->names->functions[row];
    buffer_varint(&encoder->columns[0], function->name);
    buffer_varint(&encoder->columns[0], function->signature);
    buffer_varint(&encoder->columns[1], function->module);
    buffer_varint(&encoder->columns[1], function->file);
    buffer_varint(&encoder->columns[1], function->line);
    buffer_varint(&encoder->columns[1], function->flags);
}

static bool decode_function(struct row_decoder *decoder)
{
    struct names *names = &decoder->profile->names;
    struct function function = {.name = decode_string_id(decoder, &decoder->columns[0])};
    function.signature = decode_string_id(decoder, &decoder->columns[0]);
    function.module = reader_index(&decoder->columns[1], arrlenu(decoder->profile->modules));
    function.file = decode_string_id(decoder, &decoder->columns[1]);
    function.line = reader_index(&decoder->columns[1], UINT32_MAX);
    function.flags = reader_index(&decoder->columns[1], UINT32_MAX);
    size_t row = arrlenu(names->functions);
    return row_decoder_ok(decoder) && names_intern_function(names, function) == row;
}

static size_t count_locations(const struct row_encoder *encoder)
{
    return arrlenu(encoder->names->locations);
}

static void encode_location(struct row_encoder *encoder, size_t row)
{
    const struct location *location = &encoder->names->locations[row];
    buffer_varint(&encoder->columns[0], location->function);
    buffer_varint(&encoder->columns[1], location->file);
    buffer_varint(&encoder->columns[2], location->line);
    buffer_varint(&encoder->columns[3], location->inlined_at);
}

static bool decode_location(struct row_decoder *decoder)
{
    struct names *names = &decoder->profile->names;
    struct location location = {
        .function = reader_index(&decoder->columns[0], arrlenu(names->functions)),
        .file = decode_string_id(decoder, &decoder->columns[1]),
        .line = reader_index(&decoder->columns[2], UINT32_MAX),
        .inlined_at = decode_location_id(decoder, &decoder->columns[3]),
    };
    size_t row = arrlenu(names->locations);
    return row_decoder_ok(decoder) && location.function >= FIRST_STORED_FUNCTION &&
           names_location_depth(names, location.inlined_at) < NAMES_MAX_INLINE_DEPTH &&
           names_intern_location(names, location) == row;
}

static size_t count_frame_locations(const struct row_encoder *encoder)
{
    return arrlenu(encoder->names->frame_locations);
}

static void encode_frame_location(struct row_encoder *encoder, size_t row)
{
    buffer_varint(encoder->columns, encoder->names->frame_locations[row]);
}

static bool decode_frame_location(struct row_decoder *decoder)
{
    struct names *names = &decoder->profile->names;
    location_id location = decode_location_id(decoder, decoder->columns);
    if (!location || arrlenu(names->frame_locations) >= arrlenu(decoder->profile->frames))
        return false;
    arrput(names->frame_locations, location);
    return true;
}

static size_t count_codes(const struct row_encoder *encoder)
{
    return arrlenu(encoder->names->codes);
}

// The `group` of a chunk of code.
enum code_filter { CODE_PLAIN, CODE_X86_CALLS, CODE_FILTER_COUNT };

// A call holds the distance to its goal. With the goal's address in its place, all calls of one
// function are the same bytes, and compress. `direction` is 1 to do that, and -1 to undo it.
static void convert_calls(uint8_t *bytes, size_t size, uint64_t address, int direction)
{
    enum { CALL_OPCODE = 0xe8, CALL_BYTES = 5 };
    for (size_t at = 0; at + CALL_BYTES <= size; at++) {
        if (bytes[at] != CALL_OPCODE)
            continue;
        uint32_t operand;
        memcpy(&operand, bytes + at + 1, sizeof operand);
        operand += (uint32_t)direction * (uint32_t)(address + at + CALL_BYTES);
        memcpy(bytes + at + 1, &operand, sizeof operand);
        at += sizeof operand;
    }
}

static void encode_code(struct row_encoder *encoder, size_t row)
{
    const struct code *code = &encoder->names->codes[row];
    buffer_varint(&encoder->columns[0], code->module);
    buffer_varint(&encoder->columns[0], code->address);
    struct buffer *column = &encoder->columns[1];
    buffer_sized(column, code->bytes, code->size);
    convert_calls(column->data + column->size - code->size, code->size, code->address, 1);
    encoder->group = CODE_X86_CALLS;
    buffer_varint(&encoder->columns[2], arrlenu(code->lines));
    struct code_line previous = {0};
    array_each (line, code->lines) {
        buffer_varint(&encoder->columns[2], line->offset - previous.offset);
        buffer_signed_varint(&encoder->columns[2], (int64_t)line->location - previous.location);
        previous = *line;
    }
    buffer_varint(&encoder->columns[3], arrlenu(code->labels));
    array_each (label, code->labels) {
        buffer_varint(&encoder->columns[3], label->address);
        buffer_varint(&encoder->columns[3], label->name);
    }
}

static void decode_code_lines(struct row_decoder *decoder, struct reader *column, struct code *code)
{
    uint64_t offset = 0;
    uint64_t location = 0;
    for (uint64_t left = reader_varint(column); left && !column->failed; left--) {
        offset += reader_index(column, code->size);
        location += (uint64_t)reader_signed_varint(column);
        if (offset >= code->size || location >= arrlenu(decoder->profile->names.locations))
            reader_fail(column);
        arrput(code->lines, ((struct code_line){(uint32_t)offset, (location_id)location}));
    }
}

static bool decode_code(struct row_decoder *decoder)
{
    struct code code = {.module =
                            reader_index(&decoder->columns[0], arrlenu(decoder->profile->modules))};
    code.address = reader_varint(&decoder->columns[0]);
    struct bytes bytes = reader_sized(&decoder->columns[1]);
    code.size = bytes.size;
    decode_code_lines(decoder, &decoder->columns[2], &code);
    struct reader *labels = &decoder->columns[3];
    for (uint64_t left = reader_varint(labels); left && !labels->failed; left--) {
        struct code_label label = {.address = reader_varint(labels)};
        label.name = decode_string_id(decoder, labels);
        arrput(code.labels, label);
    }
    if (!row_decoder_ok(decoder) || code.address + code.size <= code.address ||
        decoder->group >= CODE_FILTER_COUNT) {
        code_deinit(&code);
        return false;
    }
    code.bytes = (uint8_t *)store_copy_text(bytes);
    if (decoder->group == CODE_X86_CALLS)
        convert_calls(code.bytes, code.size, code.address, -1);
    arrput(decoder->profile->names.codes, code);
    return true;
}

static size_t count_sources(const struct row_encoder *encoder)
{
    return arrlenu(encoder->names->sources);
}

static void encode_source(struct row_encoder *encoder, size_t row)
{
    const struct source *source = &encoder->names->sources[row];
    buffer_varint(encoder->columns, source->file);
    buffer_varint(encoder->columns, source->is_newer_than_build);
    buffer_sized(encoder->columns, source->text, source->size);
}

static bool decode_source(struct row_decoder *decoder)
{
    struct source source = {.file = decode_string_id(decoder, decoder->columns)};
    source.is_newer_than_build = reader_varint(decoder->columns) & 1;
    struct bytes text = reader_sized(decoder->columns);
    if (!row_decoder_ok(decoder))
        return false;
    source.text = store_copy_text(text);
    source.size = text.size;
    arrput(decoder->profile->names.sources, source);
    return true;
}

const struct chunk_type names_chunks[NAMES_CHUNK_COUNT] = {
    // Strings 1 and 2 are the names of the built-in functions.
    {"STRS", 1, 1 + FIRST_STORED_FUNCTION, count_strings, encode_string, decode_string},
    {"FUNC", 2, FIRST_STORED_FUNCTION, count_functions, encode_function, decode_function},
    {"LOCS", 4, 1, count_locations, encode_location, decode_location},
    {"FLOC", 1, 1, count_frame_locations, encode_frame_location, decode_frame_location},
    {"CODE", 4, 0, count_codes, encode_code, decode_code},
    {"SRCE", 1, 0, count_sources, encode_source, decode_source},
    {"TYPE", 3, 1, count_types, encode_type, decode_type},
    {"DUSE", 4, 0, count_data_uses, encode_data_use, decode_data_use},
};
