// The samples of one stop of the ptrace engine are all the same, so chance sees only the stops.
#pragma once

#include "query/analysis.h"

// Of the time samples that the analysis keeps, how many are worth one independent draw. At least 1.
double draws_size(const struct analysis *analysis);
