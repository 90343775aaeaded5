#include "model/readings.h"

#include <string.h>

#include "base/array.h"

// A row of the spreadsheet has these beside its columns.
static const char *const row_keys[] = {"start_ns", "end_ns", "cpu",    "pid",
                                       "tid",      "name",   "scaled", "estimated"};

struct reading_cell *readings_add(struct readings *readings, struct reading reading)
{
    size_t count = arrlenu(readings->events);
    arrput(readings->rows, reading);
    for (size_t i = 0; i < count; i++)
        arrput(readings->cells, (struct reading_cell){0});
    return readings->cells + arrlenu(readings->cells) - count;
}

void readings_drop_rows(struct readings *readings)
{
    array_clear(readings->rows);
    array_clear(readings->cells);
}

void readings_deinit(struct readings *readings)
{
    array_each (event, readings->events) {
        free(event->name);
        free(event->unit);
        free(event->help);
        free(event->reason);
    }
    arrfree(readings->events);
    arrfree(readings->rows);
    arrfree(readings->cells);
}

static struct error *check_name(const struct formula *formula)
{
    for (size_t i = 0; i < COUNT_OF(row_keys); i++)
        if (strcmp(formula->name, row_keys[i]) == 0)
            return error_advise(formula_error_at(formula, 0, "'%s' is taken", formula->name),
                                "Give the formula another name.");
    return NULL;
}

struct error *readings_bind(const struct readings *readings, const char *lines,
                            char *const *definitions, struct formula_set *set)
{
    array_each (event, readings->events)
        formula_set_add_input(set, event->name);
    formula_set_add_input(set, INPUT_SECONDS);
    formula_set_add_input(set, INPUT_LINE_BYTES);
    formula_set_add_input(set, INPUT_PEAK);
    formula_set_add_built_ins(set);
    formula_set_define_possible(set, lines);
    array_each (definition, definitions) {
        TRY(formula_set_define(set, *definition));
        TRY(check_name(&arrlast(set->formulas).formula));
    }
    return NULL;
}
