// What the strings and numbers of JSON mean.
#include <math.h>
#include <stdlib.h>

#include "formats/input/json_text.h"
#include "formats/input/scan.h"

enum { LONGEST_REAL = 400, MOST_EXPONENT = 10000, REPLACEMENT = 0xfffd };

// Takes "\uXXXX". Returns -1, and takes nothing, for anything else.
static int32_t take_code_unit(struct reader *text)
{
    if (text->left < 6 || text->next[0] != '\\' || text->next[1] != 'u')
        return -1;
    char digits[] = "0x....";
    memcpy(digits + 2, text->next + 2, 4);
    struct reader hex = reader_of((struct bytes){(const uint8_t *)digits, strlen("0x....")});
    uint64_t unit = scan_number(&hex);
    if (hex.left || hex.failed)
        return -1;
    reader_bytes(text, 6);
    return (int32_t)unit;
}

static uint32_t join_surrogates(int32_t unit, struct reader *text)
{
    if (unit >> 11 != 0xd800 >> 11)
        return (uint32_t)unit;
    struct reader rest = *text;
    int32_t low = unit < 0xdc00 ? take_code_unit(&rest) : -1;
    if (low < 0xdc00 || low > 0xdfff)
        return REPLACEMENT;
    *text = rest;
    return 0x10000 + (uint32_t)((unit - 0xd800) << 10 | (low - 0xdc00));
}

static void append_utf8(struct buffer *out, uint32_t character)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int extra = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buffer_repeat(out, (char)(leads[extra] | character >> 6 * extra), 1);
    while (extra--)
        buffer_repeat(out, (char)(0x80 | (character >> 6 * extra & 0x3f)), 1);
}

// A backslash before anything else stays, as in a path of Windows that was not escaped.
static void take_escape(struct reader *text, struct buffer *out)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    int32_t unit = take_code_unit(text);
    if (unit >= 0) {
        append_utf8(out, join_surrogates(unit, text));
        return;
    }
    reader_u8(text);
    const char *letter = memchr(letters, scan_peek(text), sizeof letters - 1);
    buffer_append(out, letter ? &meanings[letter - letters] : "\\", 1);
    reader_bytes(text, letter != NULL);
}

struct bytes json_unescape(struct json_value value, struct buffer *scratch)
{
    if (!value.has_escapes)
        return value.type == JSON_STRING || value.type == JSON_WORD ? value.text
                                                                    : (struct bytes){0};
    scratch->size = 0;
    for (struct reader text = reader_of(value.text); text.left;) {
        const uint8_t *escape = memchr(text.next, '\\', text.left);
        struct bytes plain = reader_bytes(&text, escape ? (size_t)(escape - text.next) : text.left);
        buffer_append(scratch, plain.data, plain.size);
        if (escape)
            take_escape(&text, scratch);
    }
    return buffer_bytes(scratch);
}

// Its value is `digits` times 10 to the power of `exponent`.
struct decimal {
    uint64_t digits; // as many as fit
    int64_t exponent;
    bool is_negative;
};

static bool parse_decimal(struct bytes text, struct decimal *decimal)
{
    const uint8_t *at = text.data;
    const uint8_t *end = at + text.size;
    struct decimal result = {.is_negative = *at == '-'};
    at += result.is_negative;
    bool is_fraction = false;
    bool has_digits = false;
    for (; at < end && (scan_is_digit(*at) || (*at == '.' && !is_fraction)); at++) {
        if (*at == '.') {
            is_fraction = true;
            continue;
        }
        bool fits = result.digits < UINT64_MAX / 10;
        result.digits = fits ? result.digits * 10 + (uint64_t)(*at - '0') : result.digits;
        result.exponent += !fits - is_fraction;
        has_digits = true;
    }
    *decimal = result;
    if (at == end || (*at | 0x20) != 'e')
        return has_digits && at == end;
    struct reader rest = reader_of((struct bytes){at + 1, (size_t)(end - at - 1)});
    bool is_small = !scan_take(&rest, '+') && scan_take(&rest, '-');
    uint64_t exponent = scan_number(&rest);
    exponent = MINIMUM(exponent, (uint64_t)MOST_EXPONENT);
    decimal->exponent += is_small ? -(int64_t)exponent : (int64_t)exponent;
    return has_digits && !rest.left && !rest.failed;
}

bool json_to_fixed(struct json_value value, int places, int64_t *number)
{
    struct decimal decimal;
    if (!value.text.size || !parse_decimal(value.text, &decimal))
        return false;
    uint64_t digits = decimal.digits;
    int64_t exponent = decimal.exponent + places;
    for (; exponent > 0 && digits; exponent--)
        if (__builtin_mul_overflow(digits, 10, &digits))
            return false;
    for (; exponent < 0 && digits; exponent++)
        digits = digits / 10 + (exponent == -1 && digits % 10 >= 5);
    if (digits > INT64_MAX)
        return false;
    *number = decimal.is_negative ? -(int64_t)digits : (int64_t)digits;
    return true;
}

bool json_to_real(struct json_value value, double *number)
{
    struct decimal decimal;
    if (!value.text.size || value.text.size > LONGEST_REAL || !parse_decimal(value.text, &decimal))
        return false;
    if (!decimal.exponent) {
        *number = decimal.is_negative ? -(double)decimal.digits : (double)decimal.digits;
        return true;
    }
    char text[LONGEST_REAL + 1];
    memcpy(text, value.text.data, value.text.size);
    text[value.text.size] = '\0';
    *number = strtod(text, NULL);
    return isfinite(*number);
}
