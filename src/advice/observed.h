// What the registers of samples showed of a hot step's access (model/accesses.h), set against the
// machine that it ran on.
#pragma once

#include "advice/hot_code.h"

// NULL where nothing was seen.
const struct access_summary *review_observed(const struct review *review,
                                             const struct hot_function *function, uint32_t step);

// The nearest place that could hold all that an access ranges over.
enum reach { REACH_UNKNOWN, REACH_L1, REACH_L2, REACH_BEYOND };

// `summary` may be NULL.
enum reach review_reach(const struct review *review, const struct access_summary *summary);
// "It ranges over about 72 MB, and L2 holds 512 KiB.", for free(). Empty where that is not known.
char *review_describe_reach(const struct review *review, const struct access_summary *summary);

// The bytes by which a step's address moves in each round of its loop, as observed or else as the
// code says. False if neither tells, or if it varies.
bool review_stride(const struct review *review, const struct hot_function *function, uint32_t step,
                   int64_t *stride_bytes);
