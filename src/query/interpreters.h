// Tells the code of a language's interpreter from the functions of the scripts that it runs. Any
// thread may call.
#pragma once

#include "query/analysis.h"

// By function, for free(): whether it is an interpreter's own.
bool *interpreters_choose(const struct profile_index *index);
// By module, for free(): whether it is a runtime whose scripts have names. Their author has no use
// for its lines, nor for advice on them.
bool *interpreters_find_modules(const struct profile_index *index);
// By call, for free(): whether a script's function is among its callers.
bool *interpreters_find_scripted(const struct profile_index *index, const struct call_table *calls);
// The self weight that --charge-interpreter would move.
uint64_t interpreters_weigh(const struct analysis *analysis);
// Whether that is so much that it hides the scripts' functions.
bool interpreters_are_hot(const struct analysis *analysis, uint64_t weight);
// The self weight, under no script's function, of the module at `path` and of unnamed generated
// code.
uint64_t interpreters_weigh_unscripted(const struct analysis *analysis, const char *path);
