// What is left of a name without the parts that change from one build to the next. Any thread.
#pragma once

#include <stddef.h>

// Without `.isra.0`, `.cold`, `[clone .part.1]`, a symbol's version, a Rust hash and the like. For
// free().
char *stable_function_name(const char *name);
// The length of a name without its list of parameters, if it ends in one.
size_t stable_name_size(const char *name);
// A module's file name without versions: `libssl.so` for `libssl.so.3` and `libssl-1.1.so`. For
// free().
char *stable_module_name(const char *name);
