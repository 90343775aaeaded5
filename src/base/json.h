// Writes JSON into a buffer as it goes, so a bulk document needs no tree in memory. `key` is NULL
// for an element of a list, and for the document itself.
#pragma once

#include "base/buffer.h"

struct json {
    struct buffer *out;
    bool needs_comma;
};

// `bracket` is one of { [ and one of } ].
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
// A NULL `text` is null.
void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);
// One that is not finite is null.
void json_real(struct json *json, const char *key, double value);
// Several elements of the list that is open.
void json_numbers(struct json *json, const uint64_t *values, size_t count);
// A whole list of them.
void json_number_list(struct json *json, const char *key, const uint64_t *values, size_t count);
void json_flag(struct json *json, const char *key, bool value);
