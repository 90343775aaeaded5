// Floats that are made doubles for a little arithmetic, whose result is made a float again.
#include "advice/arithmetic.h"
#include "advice/recipe.h"
#include "base/array.h"

enum kind { WITH_LITERAL, WITH_VARIABLE };

static bool narrows(const struct operation *operation)
{
    return operation->kind == OPERATION_CONVERT && operation->element.is_float &&
           operation->source_element.is_float &&
           operation->element.size < operation->source_element.size;
}

// In single precision a conversion goes, and a vector's lanes or the divider do twice as much.
static uint64_t cost_of_width(struct review *review, struct hot_function *function, uint32_t step)
{
    const struct operation *operation = &function->routine.steps[step].operation;
    uint64_t cost = arithmetic_cost(review, function, step);
    if (operation->kind == OPERATION_SHUFFLE ||
        (operation->kind == OPERATION_CONVERT && operation->source_element.is_float))
        return cost;
    return operation->vector_size || operation->kind == OPERATION_DIVIDE ||
                   operation->kind == OPERATION_SQUARE_ROOT
               ? cost / 2
               : 0;
}

// One widening may lead to several narrowings, and counts once.
static uint64_t cost_once(struct review *review, struct hot_function *function, uint32_t step,
                          bool *is_counted)
{
    bool was_counted = is_counted[step];
    is_counted[step] = true;
    return was_counted ? 0 : cost_of_width(review, function, step);
}

static bool follows_hot_work(const struct review *review, const struct hot_function *function,
                             uint32_t step)
{
    uint64_t blame = 0;
    for (uint32_t at = step - MINIMUM(step, RECIPE_MOST_STEPS); at <= step; at++)
        blame += function->weights[at].blame;
    return arithmetic_is_notable(review, blame);
}

static void search(struct review *review, struct hot_function *function, struct finding **findings)
{
    const struct step *steps = function->routine.steps;
    AUTO_FREE bool *is_counted = ALLOCATE(bool, arrlenu(steps));
    for (uint32_t step = 0; step < arrlenu(steps); step++) {
        if (!narrows(&steps[step].operation) || !follows_hot_work(review, function, step))
            continue;
        struct recipe recipe = recipe_of(function, step, steps[step].operation.sources[0]);
        if (!(recipe.ingredients & INGREDIENT_SINGLE) ||
            arithmetic_library_file(review, function, step) ||
            arithmetic_waits_for_memory(review, function, step))
            continue;
        uint64_t cost = cost_once(review, function, step, is_counted);
        for (size_t i = 0; i < recipe.step_count; i++)
            cost += cost_once(review, function, recipe.steps[i], is_counted);
        bool has_variable = recipe.ingredients & (INGREDIENT_INVARIANT | INGREDIENT_OTHER);
        // A compiler may leave a conversion without a line, but not the arithmetic before it.
        bool has_line = review->profile->names.locations[steps[step].location].line;
        findings_add(findings, review,
                     (struct finding){has_variable ? WITH_VARIABLE : WITH_LITERAL, function,
                                      has_line ? step : recipe.steps[0], .weight = cost,
                                      .removable = cost});
    }
}

static const char *word_fix(const struct finding *finding)
{
    if (finding->function->language == LANGUAGE_FORTRAN)
        return "Give the variables and the literals of the formula one kind: 0.5_sp and not 0.5d0 "
               "among single-precision reals. -Wconversion-extra lists the places.";
    if (finding->function->language == LANGUAGE_RUST)
        return "Keep the formula in f32, or its variables in f64, so that no `as` is left in it.";
    return finding->kind == WITH_LITERAL
               ? "Write its literals as floats, 0.5f and not 0.5, if single precision is enough. "
                 "-Wdouble-promotion lists the places."
               : "Give the formula one type: make its literals (0.5f) and any double variables "
                 "float, or keep the result in a double. -Wdouble-promotion lists the places.";
}

void check_precision_mix(struct review *review)
{
    CLEANUP(findings_free) struct finding *findings = NULL;
    struct hot_function **functions = review_hot_functions(review);
    array_each (function, functions)
        search(review, *function, &findings);
    array_each (finding, findings) {
        struct advice advice = finding_begin_advice(
            review, finding, "On the conversions and the wider arithmetic",
            finding->kind == WITH_LITERAL ? "Nothing in the formula is a double but its literals."
                                          : NULL);
        advice.finding = memory_format("Converting floats to double and back takes %s, in %s.",
                                       finding_time(review, finding).text,
                                       review_name_at(review, finding->place));
        advice.fix = memory_copy_string(word_fix(finding));
        review_advise(review, advice);
    }
}
