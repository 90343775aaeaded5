// Makes one module of a held process count its calls.
#pragma once

#include "capture/calls/entries.h"
#include "capture/calls/tracee.h"
#include "unwind/address_space.h"

struct patched_module {
    // Set these three, and zero the rest.
    struct mapping code;   // one of the module's own mappings
    struct entry *entries; // an array; the counter of each has its number
    struct board board;

    struct mapping trampolines; // whose source is `detours`
    struct rule_source detours;
};

// After an error, none of its functions is patched. The module must not move afterwards.
struct error *patcher_install(struct tracee *tracee, struct patched_module *module);
void patcher_deinit(struct patched_module *module);
