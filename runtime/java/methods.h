// Describes a compiled method: its name, its lines, and what was inlined into it.
#pragma once

#include <stdbool.h>

#include "jvmti.h"

struct compiled_method {
    struct jvmti_method *method;
    const char *start;
    int32_t size;
    const struct jvmti_info *info; // may be NULL
    bool is_detailed;              // else `info` is true only of the calls
};

// From the event that tells of it.
void methods_dump(jvmti *tool, const struct compiled_method *compiled);
