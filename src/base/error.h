// Errors as values. A fallible call returns NULL or an error that the caller owns.
#pragma once

#include <stdbool.h>

#include "base/memory.h"

struct error {
    char *cause;   // what went wrong and with which file, without a full stop
    char *remedy;  // whole sentences, or NULL
    int number;    // errno, or 0
    bool is_usage; // the request itself was malformed
    char *excerpt; // a line of input to show, or NULL
    size_t spot;   // the byte of it to point at
};

#define TRY(call)                       \
    do {                                \
        struct error *failure = (call); \
        if (failure)                    \
            return failure;             \
    } while (0)

NEVER_NULL struct error *error_new(const char *format, ...) PRINTF_LIKE(1);
NEVER_NULL struct error *error_usage(const char *format, ...) PRINTF_LIKE(1);
// Adds the meaning of `number` to the cause.
NEVER_NULL struct error *error_from_errno(int number, const char *format, ...) PRINTF_LIKE(2);
// Sets the remedy and returns `error`.
NEVER_NULL struct error *error_advise(struct error *error, const char *format, ...) PRINTF_LIKE(2);
void error_free(struct error *error);
