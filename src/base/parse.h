// Numbers and lists as people type them. Each returns false unless all of `text` makes sense.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PARSE_MAX_CPU = 65535 };

bool parse_unsigned(const char *text, uint64_t maximum, uint64_t *value);
// "2", "0.5", or with a unit: "250ms", "2s", "5m", "1h".
bool parse_seconds(const char *text, uint64_t *duration_ns);
// "4096", or with a unit of 1,024 times the last: "512k", "1.5MB", "2 GiB".
bool parse_bytes(const char *text, uint64_t *bytes);
// The kernel's list syntax, "0-3,8". Appends to an array (base/array.h).
bool parse_cpu_list(const char *text, uint32_t **cpus);
