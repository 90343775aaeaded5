#include "base/json.h"

#include <math.h>

#include "base/text.h"

enum { NUMBER_MAX_BYTES = 24 };

static void begin_value(struct json *json, const char *key)
{
    *buffer_reserve(json->out, 1) = ',';
    json->out->size += json->needs_comma;
    json->needs_comma = true;
    if (key) {
        text_append_json(json->out, key);
        buffer_append_string(json->out, ":");
    }
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    buffer_repeat(json->out, bracket, 1);
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    buffer_repeat(json->out, bracket, 1);
    json->needs_comma = true;
}

void json_text(struct json *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        text_append_json(json->out, text);
    else
        buffer_append_string(json->out, "null");
}

// By hand, since a timeline is half a million numbers and snprintf takes 50 ns for each.
static uint8_t *put_number(uint8_t *at, uint64_t value)
{
    uint8_t *end = at + 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        end++;
    for (uint8_t *digit = end; digit > at; value /= 10)
        *--digit = (uint8_t)('0' + value % 10);
    return end;
}

void json_number(struct json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    uint8_t *end = put_number(buffer_reserve(json->out, NUMBER_MAX_BYTES), value);
    json->out->size = (size_t)(end - json->out->data);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
    begin_value(json, key);
    buffer_format(json->out, "%lld", (long long)value);
}

void json_real(struct json *json, const char *key, double value)
{
    begin_value(json, key);
    if (isfinite(value))
        buffer_format(json->out, "%.17g", value);
    else
        buffer_append_string(json->out, "null");
}

void json_numbers(struct json *json, const uint64_t *values, size_t count)
{
    uint8_t *end = buffer_reserve(json->out, count * NUMBER_MAX_BYTES);
    for (size_t i = 0; i < count; i++, json->needs_comma = true) {
        *end = ',';
        end = put_number(end + json->needs_comma, values[i]);
    }
    json->out->size = (size_t)(end - json->out->data);
}

void json_number_list(struct json *json, const char *key, const uint64_t *values, size_t count)
{
    json_open(json, key, '[');
    json_numbers(json, values, count);
    json_close(json, ']');
}

void json_flag(struct json *json, const char *key, bool value)
{
    begin_value(json, key);
    buffer_append_string(json->out, value ? "true" : "false");
}
