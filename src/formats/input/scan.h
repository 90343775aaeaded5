// The lines, words and numbers of a text that has no NUL at its end.
#pragma once

#include <strings.h>

#include "base/reader.h"

static inline bool scan_is_blank(int character)
{
    return character == ' ' || character == '\t' || character == '\r';
}

static inline bool scan_is_digit(int character)
{
    return character >= '0' && character <= '9';
}

static inline bool scan_is_letter(int character)
{
    return (character | 0x20) >= 'a' && (character | 0x20) <= 'z';
}

// 0 at the end.
static inline int scan_peek(const struct reader *text)
{
    return text->left ? *text->next : 0;
}

static inline bool scan_take(struct reader *text, char character)
{
    return scan_peek(text) == character && reader_u8(text);
}

// Returns whether anything follows them.
static inline bool scan_blanks(struct reader *text)
{
    while (scan_is_blank(scan_peek(text)))
        reader_u8(text);
    return text->left;
}

static inline struct reader scan_trim_end(struct reader text)
{
    while (text.left && scan_is_blank(text.next[text.left - 1]))
        text.left--;
    return text;
}

static inline struct reader scan_trim(struct reader text)
{
    scan_blanks(&text);
    return scan_trim_end(text);
}

// What comes before `end`, or all that is left, without blanks around it. `end` is taken too.
static inline struct reader scan_until(struct reader *text, char end)
{
    const uint8_t *found = text->left ? memchr(text->next, end, text->left) : NULL;
    struct reader piece =
        reader_of(reader_bytes(text, found ? (size_t)(found - text->next) : text->left));
    scan_take(text, end);
    return scan_trim(piece);
}

// For telling a format by its head. It takes the line break too.
static inline struct reader scan_line(struct reader *text)
{
    size_t size = 0;
    while (size < text->left && text->next[size] != '\n' && text->next[size] != '\r')
        size++;
    struct reader line = reader_of(reader_bytes(text, size));
    scan_take(text, '\r');
    scan_take(text, '\n');
    return line;
}

// Empty at the end.
static inline struct reader scan_word(struct reader *text)
{
    size_t size = 0;
    scan_blanks(text);
    while (size < text->left && !scan_is_blank(text->next[size]))
        size++;
    return reader_of(reader_bytes(text, size));
}

// The letters that a line such as "fn=main" or "pid: 7" starts with.
static inline struct reader scan_key(struct reader *line)
{
    size_t size = 0;
    while (size < line->left && scan_is_letter(line->next[size]))
        size++;
    return reader_of(reader_bytes(line, size));
}

// In any letter case.
static inline bool scan_equals(struct reader text, const char *word)
{
    return text.left == strlen(word) && strncasecmp((const char *)text.next, word, text.left) == 0;
}

static inline struct bytes scan_rest(struct reader text)
{
    return (struct bytes){text.next, text.left};
}

static inline bool scan_starts_with(struct reader text, const char *prefix)
{
    return text.left >= strlen(prefix) && memcmp(text.next, prefix, strlen(prefix)) == 0;
}

// Takes it off the end, if it is there.
static inline bool scan_take_suffix(struct reader *text, const char *suffix)
{
    size_t size = strlen(suffix);
    bool is_there = text->left >= size && memcmp(text->next + text->left - size, suffix, size) == 0;
    text->left -= is_there ? size : 0;
    return is_there;
}

// Takes it off the end of a text that ends in no blank, with the blanks before it.
static inline struct reader scan_last_word(struct reader *text)
{
    size_t start = text->left;
    while (start && !scan_is_blank(text->next[start - 1]))
        start--;
    struct reader word = reader_of(bytes_slice(scan_rest(*text), start, SIZE_MAX));
    text->left = start;
    *text = scan_trim_end(*text);
    return word;
}

// In base 10 or 16. Fails the reader if there are none, or they are too many.
static inline uint64_t scan_digits(struct reader *text, unsigned base)
{
    size_t size = 0;
    uint64_t value = 0;
    bool overflows = false;
    for (; size < text->left; size++) {
        int digit = text->next[size];
        if (scan_is_digit(digit))
            digit -= '0';
        else if (base == 16 && (digit | 0x20) >= 'a' && (digit | 0x20) <= 'f')
            digit = (digit | 0x20) - 'a' + 10;
        else
            break;
        overflows |= __builtin_mul_overflow(value, base, &value);
        overflows |= __builtin_add_overflow(value, digit, &value);
    }
    reader_bytes(text, size);
    if (overflows || !size)
        reader_fail(text);
    return value;
}

static inline uint64_t scan_decimal(struct reader *text)
{
    return scan_digits(text, 10);
}

// Decimal, or hexadecimal after "0x".
static inline uint64_t scan_number(struct reader *text)
{
    bool is_hex = text->left > 2 && text->next[0] == '0' && (text->next[1] | 0x20) == 'x';
    reader_bytes(text, is_hex ? 2 : 0);
    return scan_digits(text, is_hex ? 16 : 10);
}

// Takes ":12" off the end of "file.c:12", or else changes nothing.
static inline bool scan_take_line_number(struct reader *place, uint32_t *line)
{
    const uint8_t *colon = place->left ? memrchr(place->next, ':', place->left) : NULL;
    if (!colon || colon == place->next)
        return false;
    size_t size = (size_t)(colon - place->next);
    struct reader digits = reader_of(bytes_slice(scan_rest(*place), size + 1, SIZE_MAX));
    uint64_t number = scan_decimal(&digits);
    if (digits.left || digits.failed || number > UINT32_MAX)
        return false;
    place->left = size;
    *line = (uint32_t)number;
    return true;
}
