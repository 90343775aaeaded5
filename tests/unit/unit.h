// What every unit test needs: cmocka, checks of errors, and random numbers that repeat.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

#define TEST(name) static void name(UNUSED void **state)

#define assert_contains(text, part) unit_check_contains(text, part, __FILE__, __LINE__)
#define assert_ok(call) unit_check_ok(call, __FILE__, __LINE__)
// The call must fail with `part` in its cause or remedy. Frees the error.
#define assert_error(call, part) unit_check_error(call, part, __FILE__, __LINE__)

void unit_check_contains(const char *text, const char *part, const char *file, int line);
void unit_check_ok(struct error *error, const char *file, int line);
void unit_check_error(struct error *error, const char *part, const char *file, int line);

// `seed` is the generator's whole state, and may start at any value.
uint64_t random_next(uint64_t *seed);
size_t random_below(uint64_t *seed, size_t limit);
// With a mean of 0 and a standard deviation of 1.
double random_normal(uint64_t *seed);
// Overwrites a few bytes, favouring the values that break lengths, counts and varints.
void random_mutate(uint64_t *seed, uint8_t *data, size_t size);
