// Formulas bound to what a table has: its inputs, which are events and quantities such as
// `seconds`, and the formulas before them. A zeroed set is empty, and all in it is owned. Add the
// inputs, then the built-in formulas, then the user's; then evaluate it for each row.
#pragma once

#include "base/formula.h"

// Inputs that are no events. A table adds those that it has.
#define INPUT_SECONDS "seconds"
#define INPUT_LINE_BYTES "line_bytes"
#define INPUT_PEAK "peak_gb_per_s"
// The sums of a machine's memory controllers.
#define EVENT_MEMORY_READ "memory-read-bytes"
#define EVENT_MEMORY_WRITTEN "memory-write-bytes"

enum { FORMULA_SET_MAX = 128 };

struct built_in_formula {
    const char *definition;
    const char *help;
    bool is_estimate;
};

// Of those with one name, the first whose inputs are there is used. `task-clock` is in nanoseconds.
extern const struct built_in_formula built_in_formulas[];
extern const size_t built_in_formula_count;

struct bound_formula {
    struct formula formula;
    uint32_t *slots;                         // where the value of each of its names is
    const struct built_in_formula *built_in; // NULL for the user's
    bool is_replaced;                        // by a later one of its name, so not to be shown
};

// Values lie in slots: one for each input, and then one for each formula.
struct formula_set {
    char **inputs;                  // an array
    struct bound_formula *formulas; // an array
};

// A name finds its input in any letter case, and `cycles` finds `cycles:u` if there is no better.
void formula_set_add_input(struct formula_set *set, const char *name);
// Those that the inputs are enough for.
void formula_set_add_built_ins(struct formula_set *set);
// The error points at what is malformed or unknown, and names the nearest name.
struct error *formula_set_define(struct formula_set *set, const char *definition);
// Of definitions on a line each, as `run.formulas` has them, those that the inputs are enough for.
void formula_set_define_possible(struct formula_set *set, const char *lines);
size_t formula_set_slot_count(const struct formula_set *set);
// The slot of a name, or -1.
int formula_set_find(const struct formula_set *set, const char *name);
// Fills the slots of the formulas from those of the inputs.
void formula_set_evaluate(const struct formula_set *set, struct formula_value *values);
void formula_set_deinit(struct formula_set *set);
