// Takes JSON apart in place, as leniently as files in the wild need: commas may trail, comments
// (`//`, `/* */` and `#`) are blanks, and any bare word is a value. Any thread may call.
#pragma once

#include "base/buffer.h"

enum { JSON_MAX_DEPTH = 256 };

enum json_fault { JSON_SOUND, JSON_ENDS_EARLY, JSON_MALFORMED, JSON_TOO_DEEP };
enum json_type { JSON_ABSENT, JSON_WORD, JSON_STRING, JSON_OBJECT, JSON_LIST };

// After a fault, it stays where that is.
struct json_cursor {
    const uint8_t *at;
    const uint8_t *end;
    enum json_fault fault;
};

struct json_value {
    struct bytes text; // as in the file, but for the quotes of a string
    enum json_type type;
    bool has_escapes;
};

// For json_skip_blanks().
int json_skip_comments(struct json_cursor *cursor);

// Returns the byte after them, which it does not take; or -1, with a fault.
static inline int json_skip_blanks(struct json_cursor *cursor)
{
    while (cursor->at < cursor->end && *cursor->at <= ' ')
        cursor->at++;
    return cursor->at < cursor->end && *cursor->at != '/' && *cursor->at != '#'
               ? *cursor->at
               : json_skip_comments(cursor);
}

// Each of these returns false after a fault. The last two do so at the closing bracket too, which
// they take.
bool json_take_value(struct json_cursor *cursor, struct json_value *value);
// With its colon.
bool json_take_key(struct json_cursor *cursor, struct json_value *key);
bool json_take_member(struct json_cursor *cursor, struct json_value *key, struct json_value *value);
bool json_take_element(struct json_cursor *cursor, struct json_value *value);

// For the members or elements of a value. There are none unless it is of that type.
struct json_cursor json_enter(struct json_value value, enum json_type type);
// Fills `values` with the members of an object that `keys` names, up to a NULL.
void json_pick(struct json_value object, const char *const *keys, struct json_value *values);
struct json_value json_member(struct json_value object, const char *key);

static inline bool json_equals(struct json_value value, const char *text)
{
    return value.text.size == strlen(text) && memcmp(value.text.data, text, value.text.size) == 0;
}

// Of a string or a word; else empty. It may lie in `scratch`, and lasts until that is used again.
struct bytes json_unescape(struct json_value value, struct buffer *scratch);
// These take a number or a string that holds one. This gives it times 10 to the power of `places`,
// to the nearest whole number, and fails where that overflows.
bool json_to_fixed(struct json_value value, int places, int64_t *number);
bool json_to_real(struct json_value value, double *number);
