// The code that a process has mapped now.
#pragma once

#include "capture/calls/tracee.h"
#include "capture/catalog.h"

struct code_map {
    struct catalog *catalog;
    struct mapping executable; // its source is NULL if the process is gone
    struct mapping vdso;
    struct mapping *libraries; // an array, with one for each
};

void code_map_init(struct code_map *code_map, struct catalog *catalog, uint32_t pid);
void code_map_deinit(struct code_map *code_map);
// In bytes that the executable or the vDSO leaves unused.
void code_map_place_stub(const struct code_map *code_map, struct tracee *tracee);
// Whether a user's word for a library means this module.
bool code_map_is_named(const struct module *module, const char *name);
