// How much each module weighs in a whole profile. No query changes that, so colours go by it.
#pragma once

#include "query/index.h"

// By module, for free().
uint64_t *module_weights_make(const struct profile_index *index);
