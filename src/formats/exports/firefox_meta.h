// The "meta" of a Firefox profile: the facts of the run, the notices, and how to show the rest.
#pragma once

#include "formats/exports/excerpt.h"
#include "formats/exports/json_file.h"

// `threads` is an array of those that the file has, in its order.
void firefox_write_meta(struct json *json, const struct excerpt *excerpt, const thread_id *threads);

static inline void json_milliseconds(struct json *json, const char *key, uint64_t time_ns)
{
    json_decimal(json, key, time_ns, 6);
}
