// Chance from the kernel, for names, tokens and lots. Any thread may call.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// It never waits, and takes the clock where the kernel has none. So it is not for secrets.
uint64_t random_number(void);
// Writes an even number of hex digits that nobody can guess, and a NUL. False with errno set.
bool random_token(size_t digits, char *token);
