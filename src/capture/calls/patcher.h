// Makes one module of a held process count its calls, and takes that back.
#pragma once

#include "capture/calls/entries.h"
#include "capture/calls/tracee.h"
#include "unwind/address_space.h"

struct patched_module {
    // Set these three, and zero the rest.
    struct mapping code;   // one of the module's own mappings
    struct entry *entries; // an array; the counter of each has its number
    struct board_shape shape;

    struct board board;
    uint64_t board_address; // as in struct trampolines
    uint64_t owners_address;
    struct mapping trampolines; // whose source is `detours`
    struct rule_source detours;
    const struct entry *witness; // its patch stays until the end
};

// `threads` is an array of all that the process has. After an error, none of the module's functions
// is patched. The module must not move afterwards.
struct error *patcher_install(struct tracee *threads, struct patched_module *module);
// Whether a process has these very patches: the one that got them, or a fork of it.
bool patcher_is_installed(int memory, const struct patched_module *module);
// All threads must be held. The trampolines stay, as a thread may be in one.
void patcher_remove(const struct tracee *tracee, const struct patched_module *module);
void patcher_deinit(struct patched_module *module);

struct prologue patcher_prologue(const struct patched_module *module, const struct entry *entry);
// Has the process map private memory, at `address` unless that is 0. False with errno set.
bool patcher_map(struct tracee *tracee, uint64_t address, uint64_t size, uint64_t protection,
                 uint64_t *mapped);
