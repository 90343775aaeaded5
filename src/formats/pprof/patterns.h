// The regular expressions by which a profile asks for frames to be dropped. They come from outside,
// and the C library's matcher can be made to take any time and memory. So just the forms that
// profilers write are understood, as shell patterns: `a|b`, `(a|b)`, `(a)?`, `.`, `.*` and `\.`.
#pragma once

#include <stdbool.h>

// Fills an array of strings. False if the expression has other forms, or too many alternatives.
bool patterns_compile(const char *expression, char ***patterns);
// Whether one of them is the whole of a function's name, up to its parameters.
bool patterns_match(char *const *patterns, const char *name);
