// The lines at which Python's functions are defined, from their source files. A zeroed table is
// empty. One thread at a time.
#pragma once

#include "symbolize/module_names.h"

struct script_lines {
    struct intern_table names;
    struct map lines; // by file and name
    struct map files; // those that were looked at: what became of that
};

// 0 where the file cannot be read, has changed, or does not define `name` exactly once.
uint32_t script_lines_find(struct script_lines *table, const struct module_names *module,
                           string_id file, const char *name, const struct names *names);
void script_lines_deinit(struct script_lines *table);
