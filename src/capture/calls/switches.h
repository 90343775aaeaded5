// Takes a function's patch out of a running process, and gives it a switch instead.
#pragma once

#include "capture/calls/layout.h"
#include "capture/calls/patcher.h"
#include "capture/calls/rotation.h"

// The same for every process that has its module.
struct function_switch {
    const struct patched_module *module;
    const struct entry *entry;
    struct rotor_place place;
    struct mapping landing; // whose source is `detours`, and whose bias is where `code` goes
    struct rule_source detours;
    struct buffer code;
    struct rotor *rotor; // for the caller to set
};

// NULL if the function has no place for a switch that leads to free memory. Else that is taken.
struct function_switch *switch_create(const struct patched_module *module,
                                      const struct entry *entry, uint32_t counter,
                                      struct layout *layout);
void switch_destroy(struct function_switch *which);
// Whether a process has it, as a fork of one that had may.
bool switch_is_installed(int memory, const struct function_switch *which);
// Only one thread need be held. `switches` is an array, all of one module. Their rotors are given
// `memory`, a descriptor of the same process.
struct error *switches_install(struct tracee *tracee, struct function_switch **switches,
                               struct rotation *rotation, int memory);
