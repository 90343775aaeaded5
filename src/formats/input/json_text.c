#include "formats/input/json_text.h"

#include <endian.h>

#include "formats/input/scan.h"

static bool fail(struct json_cursor *cursor, enum json_fault fault)
{
    cursor->fault = cursor->fault ? cursor->fault : fault;
    return false;
}

static const uint8_t *find_comment_end(const uint8_t *at, const uint8_t *end)
{
    if (*at == '/' && at[1] == '*') {
        const uint8_t *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
        return close ? close + 2 : NULL;
    }
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    return at < end ? at : NULL;
}

int json_skip_comments(struct json_cursor *cursor)
{
    while (cursor->at < cursor->end) {
        const uint8_t *at = cursor->at;
        if (*at <= ' ') {
            cursor->at++;
            continue;
        }
        if (*at == '/' && at + 1 == cursor->end)
            break;
        if (*at != '#' && !(*at == '/' && (at[1] == '/' || at[1] == '*')))
            return *at;
        if (!(at = find_comment_end(at, cursor->end)))
            break;
        cursor->at = at;
    }
    fail(cursor, JSON_ENDS_EARLY);
    return -1;
}

// Skips eight bytes at a time, up to a quote, a backslash or a line break.
static const uint8_t *find_string_stop(const uint8_t *at, const uint8_t *end)
{
    const uint64_t ones = UINT64_MAX / 255;
    for (uint64_t word; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        uint64_t stops = ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) |
                         ((word ^ ones * '\n') - ones);
        stops &= ~word & ones << 7;
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
    while (at < end && *at != '"' && *at != '\\' && *at != '\n')
        at++;
    return at;
}

static inline bool take_string(struct json_cursor *cursor, struct json_value *value)
{
    const uint8_t *start = cursor->at + 1;
    const uint8_t *at = find_string_stop(start, cursor->end);
    bool has_escapes = false;
    for (; cursor->end - at >= 2 && *at == '\\'; has_escapes = true)
        at = find_string_stop(at + 2, cursor->end);
    cursor->at = at;
    if (at == cursor->end || *at != '"')
        return fail(cursor, at < cursor->end && *at == '\n' ? JSON_MALFORMED : JSON_ENDS_EARLY);
    *value = (struct json_value){{start, (size_t)(at - start)}, JSON_STRING, has_escapes};
    cursor->at++;
    return true;
}

static bool is_of_word(int byte)
{
    return scan_is_digit(byte) || scan_is_letter(byte) || byte == '.' || byte == '-' || byte == '+';
}

static inline bool take_word(struct json_cursor *cursor, struct json_value *value)
{
    const uint8_t *start = cursor->at;
    const uint8_t *at = start;
    while (at < cursor->end && is_of_word(*at))
        at++;
    cursor->at = at;
    if (at == cursor->end || at == start)
        return fail(cursor, at == cursor->end ? JSON_ENDS_EARLY : JSON_MALFORMED);
    *value = (struct json_value){{start, (size_t)(at - start)}, JSON_WORD};
    return true;
}

// After a value, takes the comma unless the bracket comes.
static inline bool take_separator(struct json_cursor *cursor, int bracket)
{
    int next = json_skip_blanks(cursor);
    cursor->at += next == ',';
    return next == ',' || next == bracket || fail(cursor, JSON_MALFORMED);
}

static inline bool take_key(struct json_cursor *cursor, struct json_value *key)
{
    if (json_skip_blanks(cursor) != '"' || !take_string(cursor, key) ||
        json_skip_blanks(cursor) != ':')
        return fail(cursor, JSON_MALFORMED);
    cursor->at++;
    return true;
}

bool json_take_key(struct json_cursor *cursor, struct json_value *key)
{
    return take_key(cursor, key);
}

// A closing bracket is two after its opening one in ASCII.
static bool skip_container(struct json_cursor *cursor)
{
    uint8_t closers[JSON_MAX_DEPTH];
    size_t depth = 0;
    struct json_value ignored;
    closers[depth++] = *cursor->at++ + 2;
    while (true) {
        if (json_skip_blanks(cursor) == closers[depth - 1]) {
            cursor->at++;
            if (!--depth)
                return true;
        } else {
            if (closers[depth - 1] == '}' && !take_key(cursor, &ignored))
                return false;
            int next = json_skip_blanks(cursor);
            if (next == '{' || next == '[') {
                if (depth == JSON_MAX_DEPTH)
                    return fail(cursor, JSON_TOO_DEEP);
                closers[depth++] = *cursor->at++ + 2;
                continue;
            }
            if (next < 0 || !(next == '"' ? take_string : take_word)(cursor, &ignored))
                return false;
        }
        if (!take_separator(cursor, closers[depth - 1]))
            return false;
    }
}

static inline bool take_value(struct json_cursor *cursor, struct json_value *value)
{
    int next = json_skip_blanks(cursor);
    if (next == '"')
        return take_string(cursor, value);
    if (next != '{' && next != '[')
        return next >= 0 && take_word(cursor, value);
    const uint8_t *start = cursor->at;
    if (!skip_container(cursor))
        return false;
    *value = (struct json_value){{start, (size_t)(cursor->at - start)},
                                 next == '{' ? JSON_OBJECT : JSON_LIST};
    return true;
}

bool json_take_value(struct json_cursor *cursor, struct json_value *value)
{
    return take_value(cursor, value);
}

static inline bool has_more(struct json_cursor *cursor, int bracket)
{
    int next = json_skip_blanks(cursor);
    cursor->at += next == bracket;
    return next >= 0 && next != bracket;
}

bool json_take_member(struct json_cursor *cursor, struct json_value *key, struct json_value *value)
{
    return has_more(cursor, '}') && take_key(cursor, key) && take_value(cursor, value) &&
           take_separator(cursor, '}');
}

bool json_take_element(struct json_cursor *cursor, struct json_value *value)
{
    return has_more(cursor, ']') && take_value(cursor, value) && take_separator(cursor, ']');
}

struct json_cursor json_enter(struct json_value value, enum json_type type)
{
    static const uint8_t nothing[1];
    return value.type == type
               ? (struct json_cursor){value.text.data + 1, value.text.data + value.text.size}
               : (struct json_cursor){nothing, nothing};
}

void json_pick(struct json_value object, const char *const *keys, struct json_value *values)
{
    for (size_t i = 0; keys[i]; i++)
        values[i] = (struct json_value){0};
    struct json_cursor cursor = json_enter(object, JSON_OBJECT);
    for (struct json_value key, value; json_take_member(&cursor, &key, &value);)
        for (size_t i = 0; keys[i]; i++)
            if (json_equals(key, keys[i]))
                values[i] = value;
}

struct json_value json_member(struct json_value object, const char *key)
{
    struct json_value value;
    json_pick(object, (const char *[]){key, NULL}, &value);
    return value;
}
