// Numbers in words for people. Each returns a small value that holds its text:
//     printf("%s", quantity_duration(ns).text);
#pragma once

#include <stdint.h>

#include "base/memory.h"

struct quantity {
    char text[64];
};

// Cut to what fits.
struct quantity quantity_print(const char *format, ...) PRINTF_LIKE(1);
// Three significant digits, as sizes and times have, for what is not known exactly.
uint64_t quantity_round(uint64_t number);

struct quantity quantity_count(uint64_t count);                // 4,183
struct quantity quantity_of(uint64_t count, const char *noun); // 1 sample, 2 processes
struct quantity quantity_in(uint64_t count, const char *unit); // 512 KiB
struct quantity quantity_duration(uint64_t duration_ns);       // 4.21 s, 38.0 ms
struct quantity quantity_bytes(uint64_t bytes);                // 41 KB
struct quantity quantity_binary(uint64_t bytes);               // 1.5 MiB, and never rounded
struct quantity quantity_real(double value);                   // -4,183 or 0.123457
// 61.2%. Only nothing is 0.0%, and only everything is 100.0%.
struct quantity quantity_share(uint64_t part, uint64_t whole);
// A sentence on how far shares of that many samples may be off, for free().
char *quantity_describe_few_samples(uint64_t count);
