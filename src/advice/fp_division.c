// Divisions and square roots of floating-point numbers.
#include "advice/arithmetic.h"
#include "advice/divider.h"
#include "advice/observed.h"
#include "advice/recipe.h"
#include "base/array.h"

enum kind {
    OF_INVARIANTS,
    BY_CONSTANT,
    BY_INVARIANT,
    BY_RELOADED, // an invariant, unless a store or a call changes it
    BY_SHARED,
    OF_QUOTIENT,
    BY_ROOT,
    RECIPROCAL_OF_STORED,
    BY_INPUT,
    BY_ANY,
    ROOT_OF_INVARIANT,
    ROOT_COMPARED,
    ROOT_OF_ANY,
};

#define LAST_BIT " The last bit of a result may change, so the compiler may not do that for you."
#define HOIST "Take its reciprocal once, before the loop, and multiply by that." LAST_BIT

static const struct {
    const char *subject;
    const char *cause; // ends the finding
    const char *fix;
    bool is_general;
    bool is_likely;
} kinds[] = {
    [OF_INVARIANTS] = {"Division", ", and its operands are likely invariant in the loop",
                       "Work out the quotient once, before the loop.", .is_likely = true},
    [BY_CONSTANT] = {"Division", ", and its divisor is a constant",
                     "Multiply by the reciprocal, as in x * (1 / 3.0) for x / 3.0." LAST_BIT},
    [BY_INVARIANT] = {"Division", ", and its divisor does not change in the loop", HOIST},
    [BY_RELOADED] = {"Division", ", and its divisor likely does not change in the loop", HOIST,
                     .is_likely = true},
    [BY_SHARED] = {"Division", ", and several values are divided by the same number",
                   "Take its reciprocal once, and multiply each of them by that." LAST_BIT},
    [OF_QUOTIENT] =
        {"Division", ", and one quotient is divided again",
         "Put the formula over one denominator, as in a / (b * c) for a / b / c." LAST_BIT},
    [BY_ROOT] = {"Division by a square root", "",
                 "Normalise only where the length is not yet known. If a few bits less will do, "
                 "estimate the reciprocal root: for single precision -ffast-math -mrecip does "
                 "that, most usefully in a vectorised loop."},
    [RECIPROCAL_OF_STORED] =
        {"Division", ", and likely takes the reciprocal of the same few values again and again",
         "Work out the reciprocal where the value is set, and keep it beside "
         "the value.",
         .is_likely = true},
    [BY_INPUT] = {"Division", ", and its divisor is a value that the caller gives",
                  "If many calls have the same divisor, work out its reciprocal once, keep it "
                  "beside the value, and multiply by that.",
                  true},
    [BY_ANY] = {"Division", "",
                "No rewrite is evident from the machine code. Look for fractions to put over one "
                "denominator, a divisor known early enough to invert, or independent cases to work "
                "on in one loop, so that their divisions overlap.",
                true},
    [ROOT_OF_INVARIANT] = {"A square root", ", and its argument does not change in the loop",
                           "Take it once, before the loop. As it may set errno, the compiler "
                           "does so only with -fno-math-errno."},
    [ROOT_COMPARED] = {"A square root", ", and its result is likely only compared",
                       "Compare the squares: x < r * r for sqrt(x) < r, where r is not negative.",
                       .is_likely = true},
    [ROOT_OF_ANY] = {"A square root", "",
                     "Work with squares where the root is not needed. Vectors take several roots "
                     "in the time of one, which in C and C++ needs -fno-math-errno, and single "
                     "precision is faster.",
                     true},
};

enum { NEAR_STEPS = 128, FEW_VALUES_BYTES = 4096 };

static bool is_kind(const struct hot_function *function, uint32_t step, enum operation_kind kind)
{
    return step != NO_STEP && function->routine.steps[step].operation.kind == kind &&
           function->routine.steps[step].operation.element.is_float;
}

static register_id last_source(const struct hot_function *function, uint32_t step)
{
    const struct operation *operation = &function->routine.steps[step].operation;
    return operation->source_count ? operation->sources[operation->source_count - 1] : 0;
}

// Counts those that run with this one: divisions on other paths would not share a reciprocal.
static size_t count_sharers(const struct hot_function *function, uint32_t step)
{
    const struct flow_step *flow = function->routine.flow;
    value_id divisor = operand_value(function, step, last_source(function, step));
    uint32_t at = step;
    while (at && step - at < NEAR_STEPS && flow[at - 1].flow <= FLOW_CALL)
        at--;
    size_t count = 0;
    for (; at < arrlenu(flow) && at < step + NEAR_STEPS && flow[at].flow <= FLOW_CALL; at++)
        count += is_kind(function, at, OPERATION_DIVIDE) &&
                 operand_value(function, at, last_source(function, at)) == divisor;
    return divisor ? count : 1;
}

// Whether it divides a quotient, or its own is divided, and nothing else needs that quotient.
static bool is_chained(struct hot_function *function, uint32_t step)
{
    uint32_t maker =
        operand_maker(function, step, function->routine.steps[step].operation.sources[0]);
    AUTO_ARRAY uint32_t *users =
        result_users(function, is_kind(function, maker, OPERATION_DIVIDE) ? maker : step);
    return arrlenu(users) == 1 && is_kind(function, users[0], OPERATION_DIVIDE);
}

// An argument, or what one points to, in a function without a loop around it.
static bool is_input(struct hot_function *function, uint32_t step, register_id operand)
{
    if (function->routine.steps[step].loop)
        return false;
    value_id value = operand_value(function, step, operand);
    uint32_t maker = value ? dataflow_maker(function->flow, value) : step;
    if (maker != NO_STEP && (maker == step || is_kind(function, maker, OPERATION_MOVE)))
        value = dataflow_operand(function->flow, maker,
                                 function->routine.steps[maker].operation.access.base);
    return dataflow_argument(function->flow, value);
}

// A constant over a value that is read as it is, and not from an array that is walked through.
static bool inverts_stored(const struct review *review, struct hot_function *function,
                           uint32_t step)
{
    const struct step *steps = function->routine.steps;
    register_id divisor = last_source(function, step);
    uint32_t load = divisor == OPERAND_MEMORY && !operand_value(function, step, divisor)
                        ? step
                        : operand_maker(function, step, divisor);
    if (load == NO_STEP || !operand_is_literal(function, step, steps[step].operation.sources[0]) ||
        (load != step && steps[load].operation.kind != OPERATION_MOVE))
        return false;
    const struct access_summary *seen = review_observed(review, function, load);
    return steps[load].loop ? seen && seen->span_bytes && seen->span_bytes <= FEW_VALUES_BYTES
                            : is_input(function, step, divisor);
}

static enum kind classify_division(const struct review *review, struct hot_function *function,
                                   uint32_t step)
{
    register_id divisor = last_source(function, step);
    if (operand_is_literal(function, step, divisor))
        return BY_CONSTANT;
    struct trend trend = operand_trend(function, step, divisor);
    struct trend dividend =
        operand_trend(function, step, function->routine.steps[step].operation.sources[0]);
    if (trend.kind == TREND_INVARIANT && dividend.kind == TREND_INVARIANT)
        return OF_INVARIANTS;
    if (trend.kind == TREND_INVARIANT)
        return trend.is_reloaded ? BY_RELOADED : BY_INVARIANT;
    if (count_sharers(function, step) > 1)
        return BY_SHARED;
    if (is_chained(function, step))
        return OF_QUOTIENT;
    if (function->routine.steps[step].operation.element.size == sizeof(float) &&
        is_kind(function, operand_maker(function, step, divisor), OPERATION_SQUARE_ROOT))
        return BY_ROOT;
    if (inverts_stored(review, function, step))
        return RECIPROCAL_OF_STORED;
    return is_input(function, step, divisor) ? BY_INPUT : BY_ANY;
}

// A root that is divided by is told of with that division.
static enum kind classify_root(const struct review *review, struct hot_function *function,
                               uint32_t step, uint32_t *told_at)
{
    struct trend trend = operand_trend(function, step, last_source(function, step));
    if (trend.kind == TREND_INVARIANT && !trend.is_reloaded)
        return ROOT_OF_INVARIANT;
    AUTO_ARRAY uint32_t *users = result_users(function, step);
    size_t compared = 0;
    array_each (user, users) {
        if (is_kind(function, *user, OPERATION_DIVIDE) &&
            classify_division(review, function, *user) == BY_ROOT) {
            *told_at = *user;
            return BY_ROOT;
        }
        compared += is_kind(function, *user, OPERATION_COMPARE);
    }
    return compared && compared == arrlenu(users) ? ROOT_COMPARED : ROOT_OF_ANY;
}

// That of a step's loop where its samples show less than half of it, and else none.
static struct divider_load hidden_load(struct review *review, struct hot_function *function,
                                       uint32_t step)
{
    uint32_t loop = function->routine.steps[step].loop;
    struct divider_load load = {0};
    if (loop && arithmetic_is_notable(review, function->loops[loop - 1].self))
        load = divider_load_of(review, &function->loops[loop - 1]);
    return 2 * load.blame < load.excess ? load : (struct divider_load){0};
}

static void find(struct review *review, struct hot_function *function, uint32_t step,
                 struct finding **findings)
{
    bool divides = is_kind(function, step, OPERATION_DIVIDE);
    if (!divides && !is_kind(function, step, OPERATION_SQUARE_ROOT))
        return;
    struct divider_load load = hidden_load(review, function, step);
    uint64_t cost = load.count ? load.excess / load.count : arithmetic_cost(review, function, step);
    if (!arithmetic_is_notable(review, cost) || arithmetic_library_file(review, function, step) ||
        arithmetic_waits_for_memory(review, function, step))
        return;
    enum kind kind = divides ? classify_division(review, function, step)
                             : classify_root(review, function, step, &step);
    // One division of each group stays.
    size_t group = kind == BY_SHARED ? count_sharers(function, step) : kind == OF_QUOTIENT ? 2 : 0;
    findings_add(findings, review,
                 (struct finding){kind, function, step, .weight = cost,
                                  .removable = cost - (group ? cost / group : 0)});
}

static void advise(struct review *review, const struct finding *finding)
{
    enum kind kind = finding->kind;
    if (kinds[kind].is_general &&
        finding_share(review, finding) < ARITHMETIC_LEAST_FOR_GENERAL_ADVICE)
        return;
    AUTO_FREE char *more = NULL;
    if (kind == BY_INVARIANT || kind == BY_RELOADED)
        more = memory_format("The divisor is invariant in the loop%s%s.",
                             finding_loop_line(review, finding).text,
                             kind == BY_RELOADED ? ", if no store or call there changes it" : "");
    else if (kind == BY_CONSTANT && finding_is_in_loop(finding))
        more = memory_format("The divisor is a literal, and so invariant in the loop%s.",
                             finding_loop_line(review, finding).text);
    else if (kind == BY_SHARED)
        more = memory_format("%zu divisions in a row have one divisor.",
                             count_sharers(finding->function, finding->step));
    struct advice advice = finding_begin_advice(review, finding,
                                                kind >= ROOT_OF_INVARIANT ? "On the root"
                                                : kind == BY_ROOT ? "On the root and the division"
                                                                  : "On dividing",
                                                more);
    struct divider_load load = hidden_load(review, finding->function, finding->step);
    if (load.count)
        memory_replace_string(&advice.evidence,
                              memory_format("A round keeps the divider busy for about %u cycles, "
                                            "and the rest needs %.0f or more. "
                                            "The share is estimated from that, as samples fall on "
                                            "what waits for the results.%s%s",
                                            load.count * DIVISION_CYCLES, load.other_cycles,
                                            more ? " " : "", more ? more : ""));
    advice.finding = memory_format(
        "%s in %s %stakes %s%s.", kinds[kind].subject, review_name_at(review, finding->place),
        load.count ? "likely " : "", finding_time(review, finding).text, kinds[kind].cause);
    advice.fix = memory_copy_string(kinds[kind].fix);
    advice.is_likely = kinds[kind].is_likely || load.count;
    review_advise(review, advice);
}

void check_fp_division(struct review *review)
{
    CLEANUP(findings_free) struct finding *findings = arithmetic_search(review, find);
    array_each (finding, findings)
        advise(review, finding);
}
