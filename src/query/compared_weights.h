// How sure counts are whose samples differ in weight. In a sampled heap a small block stands for
// far more than a large one, and the kernel varies an event's period. So each function's count is
// as sure as its own samples make it. Any thread.
#pragma once

#include "query/comparison.h"

// Call it once the values are in, and before measure_finish_weights(). It leaves other comparisons
// alone.
void compared_weights_size_samples(struct comparison *comparison);
