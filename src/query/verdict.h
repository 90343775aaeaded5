// What held a run back, judged from its totals alone. docs/counters.md gives the rules.
#pragma once

#include "model/totals.h"

enum verdict_kind {
    VERDICT_UNKNOWN,
    VERDICT_WAITING,
    VERDICT_KERNEL,
    VERDICT_MEMORY,
    VERDICT_BRANCHES,
    VERDICT_COMPUTE,
};

struct verdict {
    enum verdict_kind kind;
    double ipc;         // NAN without cycles and instructions
    bool is_ipc_scaled; // one of them took turns on a counter
    char *evidence;     // whole sentences
    const char *advice; // likewise
};

struct verdict verdict_make(const struct totals *totals);
void verdict_deinit(struct verdict *verdict);
// "memory-bound", "in the kernel" and so on.
const char *verdict_name(enum verdict_kind kind);
