// Formulas on a line each, bound to the inputs of a table and evaluated.
#include <math.h>

#include "fuzz.h"
#include "model/formula_set.h"

static const struct {
    const char *name;
    double value;
} inputs[] = {
    {"cycles:u", 4e9},     {"cycles:k", 1},   {"instructions", 1e308}, {"cache-misses:u", 0},
    {"cpu/event=1/u", -3}, {"branches", NAN}, {INPUT_SECONDS, 0.5},    {INPUT_LINE_BYTES, 64},
};

// A recording holds the text that parsing leaves, and must be able to parse that.
static void define(struct formula_set *set, const char *line)
{
    if (!fuzz_succeeds(formula_set_define(set, line)))
        return;
    const struct formula *formula = &arrlast(set->formulas).formula;
    CLEANUP(formula_deinit) struct formula again;
    fuzz_check(fuzz_succeeds(formula_parse(formula->text, &again)));
    fuzz_check(strcmp(again.text, formula->text) == 0);
}

static void run(struct bytes input)
{
    CLEANUP(formula_set_deinit) struct formula_set set = {0};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        formula_set_add_input(&set, inputs[i].name);
    if (input.size % 8 == 0)
        formula_set_add_built_ins(&set);
    AUTO_FREE char *text = memory_copy_text(input.data, input.size);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        define(&set, line);
    size_t count = formula_set_slot_count(&set);
    AUTO_FREE struct formula_value *values = ALLOCATE(struct formula_value, count);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        values[i].number = inputs[i].value;
    formula_set_evaluate(&set, values);
    for (size_t i = 0; i < count; i++)
        fuzz_check(!isinf(values[i].number));
}

static void make_seeds(void)
{
    fuzz_add_text("cpi = cycles:u / instructions\nb = -max(cpi, 1e3) * abs('branches' - .5)\n");
    fuzz_add_text("a = cpu/event=1/ + cache-misses / seconds-line_bytes");
    // The deepest that the evaluation's stack gets.
    AUTO_BUFFER struct buffer deep = {0};
    buffer_append_string(&deep, "a = ");
    for (int i = 1; i < FORMULA_MAX_NESTING; i++)
        buffer_append_string(&deep, "1+2*min(3,");
    buffer_append_string(&deep, "4+5*6");
    buffer_repeat(&deep, ')', FORMULA_MAX_NESTING - 1);
    fuzz_add_seed(buffer_bytes(&deep));
}

static const char *const words[] = {"min(",   "max(",    "abs(", "1e308", "0x1p-1074",
                                    "cycles", "seconds", "\na=", NULL};

const struct fuzz_target fuzz_formulas = {run, make_seeds, words, .seeded_mutations = 1000};
