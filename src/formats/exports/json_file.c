#include "formats/exports/json_file.h"

#include "base/array.h"
#include "base/text.h"

enum { PIECE_BYTES = 1 << 16 };

void json_file_init(struct json_file *file, FILE *out)
{
    *file = (struct json_file){{&file->pending}, .out = out};
}

static void write_pending(struct json_file *file)
{
    fwrite(file->pending.data, 1, file->pending.size, file->out);
    file->pending.size = 0;
}

void json_file_deinit(struct json_file *file)
{
    buffer_append_string(&file->pending, "\n");
    write_pending(file);
    buffer_deinit(&file->pending);
}

void json_file_drain(struct json_file *file)
{
    if (file->pending.size >= PIECE_BYTES)
        write_pending(file);
}

void json_file_break(struct json_file *file)
{
    json_file_drain(file);
    buffer_append_string(&file->pending, file->json.needs_comma ? ",\n" : "\n");
    file->json.needs_comma = false;
}

void json_decimal(struct json *json, const char *key, uint64_t value, unsigned places)
{
    uint64_t unit = 1;
    while (places--)
        unit *= 10;
    json_number(json, key, value / unit);
    value %= unit;
    buffer_repeat(json->out, '.', value != 0);
    for (; value; value %= unit) {
        unit /= 10;
        buffer_repeat(json->out, (char)('0' + value / unit), 1);
    }
}

void json_name(struct json *json, const char *key, const char *name)
{
    AUTO_BUFFER struct buffer spelled = {0};
    if (!text_is_utf8(name))
        text_append_printable(&spelled, name);
    json_text(json, key, spelled.size ? buffer_text(&spelled) : name);
}

void json_texts(struct json *json, const char *key, char *const *texts)
{
    json_open(json, key, '[');
    array_each (text, texts)
        json_text(json, NULL, *text);
    json_close(json, ']');
}
