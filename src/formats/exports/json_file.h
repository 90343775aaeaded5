// A JSON document that goes to a file a piece at a time. It must not move.
#pragma once

#include <stdio.h>

#include "base/json.h"

struct json_file {
    struct json json;
    struct buffer pending;
    FILE *out;
};

void json_file_init(struct json_file *file, FILE *out);
// Writes what is left.
void json_file_deinit(struct json_file *file);
// Writes what has gathered, if that is much. Call it after each element of a long list.
void json_file_drain(struct json_file *file);
// The same, and what comes next starts a line. Something must come next.
void json_file_break(struct json_file *file);

// `value` over 10 to the power of `places`, exactly: 1500 and 3 give 1.5.
void json_decimal(struct json *json, const char *key, uint64_t value, unsigned places);
// Text from the profiled program. Bytes that are no UTF-8 are spelled out, so names stay apart.
void json_name(struct json *json, const char *key, const char *name);
// A list of an array of texts.
void json_texts(struct json *json, const char *key, char *const *texts);
