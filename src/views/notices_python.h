// The notices about what Python's trampolines cannot tell, and what they can break.
#pragma once

#include "model/runtime_facts.h"
#include "views/notices.h"

void notices_add_python(const struct analysis *analysis, const struct runtime_facts *facts,
                        struct notice **notices);
