// Finds Python's functions among the calls of a profile. Any thread may call.
#pragma once

#include "query/analysis.h"

// By function, for free(): through how many trampolines it was seen to call the interpreter. Each
// code object has one in each process, so it is 0 for what is no function of Python's.
uint32_t *python_count_trampolines(const struct profile_index *index);
bool python_is_function(const struct profile_index *index, function_id function);
