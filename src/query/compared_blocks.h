// How sure the counts of blocks in sampled heaps are. A small block stands for far more than a
// large one, so each function's count is as sure as its own sizes make it. Any thread.
#pragma once

#include "query/comparison.h"

// Call it once the values are in, and before measure_finish_weights(). It leaves other comparisons
// alone.
void compared_blocks_size_samples(struct comparison *comparison);
