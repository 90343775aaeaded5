// What a recording knows of the language runtimes that ran. `run.runtimes` holds it as text: a line
// for each fact, with a tab between its four parts. Any thread may call.
#pragma once

#include "model/run.h"

// No part is NULL.
struct runtime_fact {
    const char *runtime; // "Python"
    const char *version; // may be empty
    const char *id;      // what is known of it, such as RUNTIME_FACT_SET
    const char *detail;  // may be empty
};

#define RUNTIME_FACT_FOUND "found" // the detail is the path of the runtime's file
#define RUNTIME_FACT_SET "set"     // it ran with our options; the detail is "VARIABLE=ADDED"

enum { RUNTIME_MOST_FACTS = 64 };

// Unless it is there, or too many are.
void runtime_facts_add(struct run *run, struct runtime_fact fact);

struct runtime_facts {
    struct runtime_fact *all; // an array
    char *text;               // which they point into
};

// Leaves out lines that are malformed.
struct runtime_facts runtime_facts_read(const struct run *run);
void runtime_facts_deinit(struct runtime_facts *facts);
