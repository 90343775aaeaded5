// How the facts of a run are encoded.
#pragma once

#include "store/format.h"

void fact_encode(struct buffer *column, const struct run *run, const struct run_field *field);
// Skips one that it does not know. `*guess` is the row of run_fields to try first, and moves on.
bool fact_decode(struct reader *column, struct run *run, uint64_t *guess);
