// When a part of a heap was at its largest.
#pragma once

#include "query/blocks.h"

// The first moment in the choice's time range at which the blocks that pass its filters held the
// most bytes. Its set does not matter.
uint64_t peak_find_ns(const struct block_choice *choice);
