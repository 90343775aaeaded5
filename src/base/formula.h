// Formulas over counted events, such as `cpi = cycles / instructions`: numbers, names, + - * / and
// parentheses, and min(a, b), max(a, b) and abs(a). docs/counters.md has the grammar. This knows
// nothing of what a name means; model/formula_set.h binds them. Any thread may call.
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { FORMULA_MAX_BYTES = 1024, FORMULA_MAX_NESTING = 32 };

// What must be said beside a number. A result has the marks of all that it was made from.
enum formula_mark {
    FORMULA_SCALED = 1,          // counted for a part of the time, and scaled to all of it
    FORMULA_ESTIMATED = 2,       // stands in for what was not measured
    FORMULA_DIVIDED_BY_ZERO = 4, // so it is no number
};

struct formula_value {
    double number; // NAN where it is unknown, which makes every result unknown. Never infinite
    unsigned marks;
};

// A name that a formula uses, and its first byte in the formula's `text`.
struct formula_name {
    char *text;
    size_t offset;
};

struct formula_step;

// All is owned.
struct formula {
    char *text;                 // the whole definition
    char *name;                 // what stands before the =
    const char *expression;     // what follows it, within `text`
    struct formula_name *names; // an array (base/array.h), each name once
    struct formula_step *steps;
};

// The error is a usage error that points at the spot, and leaves nothing to deinit.
struct error *formula_parse(const char *definition, struct formula *formula);
// Adds a copy of a definition, as one clean line, to an array of strings if it is well formed.
struct error *formula_append(char ***definitions, const char *definition);
// The value of `names[i]` is `values[slots[i]]`, or `values[i]` if `slots` is NULL.
struct formula_value formula_evaluate(const struct formula *formula,
                                      const struct formula_value *values, const uint32_t *slots);
// A usage error that points at a byte of the formula's text.
NEVER_NULL struct error *formula_error_at(const struct formula *formula, size_t offset,
                                          const char *format, ...) PRINTF_LIKE(3);
void formula_deinit(struct formula *formula);
