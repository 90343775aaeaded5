// Reads the names that V8 and CPython give their generated code, such as "JS:*fib /app.js:8:13" and
// "py::Shape.area:/app.py". Any thread may call.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Owns its strings.
struct script_name {
    char *name;        // the same for all tiers of a function. NULL if it is of neither runtime
    char *file;        // NULL for code that is no function of a script
    uint32_t line;     // of its definition, or 0
    char *python_name; // its qualified name, by which the line can be found; or NULL
};

struct script_name script_name_read(const char *text);
void script_name_deinit(struct script_name *name);
// The path in a file: URL, and a copy of anything else; for free().
char *script_path(const char *url);
