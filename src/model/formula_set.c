#include "model/formula_set.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/suggest.h"

void formula_set_add_input(struct formula_set *set, const char *name)
{
    arrput(set->inputs, memory_copy_string(name));
}

size_t formula_set_slot_count(const struct formula_set *set)
{
    return arrlenu(set->inputs) + arrlenu(set->formulas);
}

static const char *slot_name(const struct formula_set *set, size_t slot)
{
    size_t inputs = arrlenu(set->inputs);
    return slot < inputs ? set->inputs[slot] : set->formulas[slot - inputs].formula.name;
}

static bool is_with_modifiers(const char *input, const char *name)
{
    size_t size = strlen(name);
    if (!size || strncasecmp(input, name, size) != 0)
        return false;
    const char *rest = input + size;
    if (name[size - 1] != '/' && *rest++ != ':')
        return false;
    return !rest[strspn(rest, "ukhp")];
}

int formula_set_find(const struct formula_set *set, const char *name)
{
    for (size_t slot = formula_set_slot_count(set); slot-- > 0;)
        if (strcasecmp(slot_name(set, slot), name) == 0)
            return (int)slot;
    // Of `cycles:u` and `cycles:k`, neither is `cycles`.
    int found = -1;
    for (size_t slot = 0; slot < arrlenu(set->inputs); slot++) {
        if (!is_with_modifiers(set->inputs[slot], name))
            continue;
        if (found >= 0)
            return -1;
        found = (int)slot;
    }
    return found;
}

static bool looks_like_subtraction(const struct formula_set *set, const char *name)
{
    for (const char *dash = strchr(name, '-'); dash; dash = strchr(dash + 1, '-')) {
        AUTO_FREE char *left = memory_copy_text(name, (size_t)(dash - name));
        if (formula_set_find(set, left) >= 0 && formula_set_find(set, dash + 1) >= 0)
            return true;
    }
    return false;
}

static struct error *refuse_name(const struct formula_set *set, const struct formula *formula,
                                 const struct formula_name *name)
{
    struct error *error =
        formula_error_at(formula, name->offset, "nothing is called '%s'", name->text);
    if (looks_like_subtraction(set, name->text))
        return error_advise(error, "To subtract, put spaces around the minus.");
    struct suggestion suggestion = {.typed = name->text};
    AUTO_BUFFER struct buffer choices = {0};
    for (size_t slot = 0; slot < formula_set_slot_count(set); slot++) {
        suggestion_offer(&suggestion, slot_name(set, slot));
        buffer_format(&choices, "%s%s", slot ? ", " : "There are: ", slot_name(set, slot));
    }
    if (suggestion.best)
        return error_advise(error, "Did you mean '%s'?", suggestion.best);
    buffer_append_string(&choices, choices.size ? "." : "Record some events with -e.");
    return error_advise(error, "%s", buffer_text(&choices));
}

static struct error *bind_names(const struct formula_set *set, struct bound_formula *bound)
{
    const struct formula *formula = &bound->formula;
    if (arrlenu(set->formulas) >= FORMULA_SET_MAX)
        return error_usage("there are more than %d formulas", FORMULA_SET_MAX);
    array_each (input, set->inputs)
        if (strcasecmp(*input, formula->name) == 0)
            return error_advise(formula_error_at(formula, 0, "'%s' is taken", *input),
                                "Give the formula another name.");
    array_each (name, formula->names) {
        int slot = formula_set_find(set, name->text);
        if (slot < 0)
            return refuse_name(set, formula, name);
        arrput(bound->slots, (uint32_t)slot);
    }
    return NULL;
}

static void bound_formula_deinit(struct bound_formula *bound)
{
    formula_deinit(&bound->formula);
    arrfree(bound->slots);
}

struct error *formula_set_define(struct formula_set *set, const char *definition)
{
    struct bound_formula bound = {0};
    TRY(formula_parse(definition, &bound.formula));
    struct error *error = bind_names(set, &bound);
    if (error) {
        bound_formula_deinit(&bound);
        return error;
    }
    array_each (earlier, set->formulas)
        earlier->is_replaced |= strcasecmp(earlier->formula.name, bound.formula.name) == 0;
    arrput(set->formulas, bound);
    return NULL;
}

void formula_set_add_built_ins(struct formula_set *set)
{
    for (size_t i = 0; i < built_in_formula_count; i++) {
        const char *definition = built_in_formulas[i].definition;
        AUTO_FREE char *name = memory_copy_text(definition, strcspn(definition, " "));
        if (formula_set_find(set, name) >= 0)
            continue;
        struct error *error = formula_set_define(set, definition);
        if (!error)
            arrlast(set->formulas).built_in = &built_in_formulas[i];
        error_free(error);
    }
}

void formula_set_define_possible(struct formula_set *set, const char *lines)
{
    for (size_t count = 0; lines && *lines && count < FORMULA_SET_MAX; count++) {
        size_t size = strcspn(lines, "\n");
        AUTO_FREE char *definition = memory_copy_text(lines, size);
        error_free(formula_set_define(set, definition));
        lines += size + (lines[size] != 0);
    }
}

void formula_set_evaluate(const struct formula_set *set, struct formula_value *values)
{
    struct formula_value *result = values + arrlenu(set->inputs);
    array_each (bound, set->formulas) {
        *result = formula_evaluate(&bound->formula, values, bound->slots);
        if (bound->built_in && bound->built_in->is_estimate)
            result->marks |= FORMULA_ESTIMATED;
        result++;
    }
}

void formula_set_deinit(struct formula_set *set)
{
    array_free_strings(&set->inputs);
    array_each (bound, set->formulas)
        bound_formula_deinit(bound);
    arrfree(set->formulas);
    *set = (struct formula_set){0};
}
