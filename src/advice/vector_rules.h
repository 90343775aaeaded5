// The rules about how much a loop does in each round. docs/advice.md says when each speaks.
#pragma once

#include "advice/rule.h"

void check_scalar_loop(struct review *review);
void check_short_vector_loop(struct review *review);
void check_unroll(struct review *review);
