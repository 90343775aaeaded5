// The several pieces of code that a compiler makes of one loop when it vectorises that. They are
// known by their lines.
#pragma once

#include "advice/loop_shape.h"
#include "advice/loop_streams.h"

// The version with the widest vectors, if those are wider than the loop's own; else NULL.
const struct hot_loop *loop_vector_version(const struct review *review,
                                           const struct loop_shape *shape);
// Whether its function also loads single elements on the lines of a vector loop's arithmetic.
bool loop_has_scalar_version(const struct hot_loop *loop);
// Whether it only adds up the lanes that a vector loop left in memory, as OpenMP's reductions end.
bool loop_sums_lanes(const struct loop_shape *shape);
// Whether a loop goes round too few times for its vector version, which takes so many at once.
bool loop_is_remainder(const struct loop_shape *shape, double vector_elements);
// How many elements a round takes.
double loop_round_elements(const struct loop_shape *shape, const struct loop_streams *streams);
