// The names that a preset's formulas may use. A recording leaves out a formula whose inputs it
// lacks, so a misspelt one must be caught here. One thread at a time.
#pragma once

#include "capture/events/catalog.h"
#include "capture/presets/file.h"

struct preset_columns {
    struct event_catalog *catalog;
    char **names;      // an array
    bool lists_events; // if it does not, flags may: so any event will do
};

void preset_columns_init(struct preset_columns *columns, const struct preset_file *file);
// Checks the names in a formula, and adds its own.
struct error *preset_columns_define(struct preset_columns *columns, const char *definition);
void preset_columns_deinit(struct preset_columns *columns);
