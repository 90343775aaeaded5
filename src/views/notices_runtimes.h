// Lets a general notice give the remedy of the language runtime that is its likely cause.
#pragma once

#include "model/run.h"

enum runtime_lack { RUNTIME_LACKS_NAMES = 1, RUNTIME_LACKS_CALLERS };

// NULL unless a runtime of this run has that lack, and there is a remedy for it.
const char *notices_runtime_remedy(const struct run *run, enum runtime_lack lack);
