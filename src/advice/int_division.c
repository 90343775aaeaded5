// Divisions and remainders of integers. A compiler leaves none whose divisor it knows.
#include "advice/arithmetic.h"
#include "advice/loop_shape.h"
#include "advice/observed.h"
#include "advice/recipe.h"
#include "base/array.h"
#include "base/text.h"

enum kind { OF_COUNTER, BY_INVARIANT, BY_BRIEF_INVARIANT, BY_STORED, OF_HASH, BY_ANY };

enum { WIDE_BYTES = 8, MOST_FOLLOWERS = 6, LEAST_ROUNDS = 16 };

static bool is_hash_table(const char *file)
{
    return text_ends_with(file, "/hashtable_policy.h") || text_ends_with(file, "/__hash_table");
}

// As `table->size` is, or a global.
static bool is_stored(struct hot_function *function, uint32_t step, register_id divisor)
{
    uint32_t load = divisor == OPERAND_MEMORY ? step : operand_maker(function, step, divisor);
    if (load == NO_STEP || dataflow_is_slot(function->flow, load))
        return false;
    const struct step *at = &function->routine.steps[load];
    return (load == step || at->operation.kind == OPERATION_MOVE) && at->operation.access.reads &&
           !at->operation.access.index && !at->loop;
}

// A multiplier takes a division or two to make.
static bool is_brief_loop(const struct review *review, const struct hot_function *function,
                          uint32_t step)
{
    const struct hot_loop *loop = &function->loops[function->routine.steps[step].loop - 1];
    struct loop_shape shape =
        loop->is_innermost ? loop_shape_of(review, loop) : (struct loop_shape){0};
    return shape.has_seen_rounds && shape.rounds < LEAST_ROUNDS;
}

static enum kind classify(const struct review *review, struct hot_function *function, uint32_t step)
{
    const register_id *sources = function->routine.steps[step].operation.sources;
    if (operand_trend(function, step, sources[1]).kind != TREND_INVARIANT)
        return is_stored(function, step, sources[1]) ? BY_STORED : BY_ANY;
    if (function->routine.steps[step].loop && is_brief_loop(review, function, step))
        return BY_BRIEF_INVARIANT;
    struct trend dividend = operand_trend(function, step, sources[0]);
    return dividend.kind == TREND_LINEAR && dividend.step > 0 && !dividend.step_value
               ? OF_COUNTER
               : BY_INVARIANT;
}

static bool is_trivial(const struct operation *operation)
{
    return operation->latency <= 1 && !operation_touches_memory(operation) &&
           operation->kind != OPERATION_CONTROL && operation->kind != OPERATION_STACK;
}

static bool may_be_far(const struct review *review, const struct hot_function *function,
                       uint32_t step)
{
    enum reach reach = review_reach(review, review_observed(review, function, step));
    return reach == REACH_UNKNOWN || reach == REACH_BEYOND;
}

// It is several operations to the processor, so samples land on it and among the trivial steps
// that are done together with it, and not only just after it.
static uint64_t scattered_blame(const struct review *review, const struct hot_function *function,
                                uint32_t step)
{
    const struct step *steps = function->routine.steps;
    uint64_t blame = 0;
    size_t end = MINIMUM(arrlenu(steps), (size_t)step + 1 + MOST_FOLLOWERS);
    for (size_t at = step + 1; at < end && is_trivial(&steps[at].operation); at++)
        blame += function->weights[at].blame;
    uint32_t before = 0;
    while (before < MINIMUM(step, MOST_FOLLOWERS + 1) &&
           is_trivial(&steps[step - before - 1].operation))
        before++;
    if (!before)
        return blame;
    // Those just before it may belong to another division, or to a load that missed.
    const struct operation *other = before < step ? &steps[step - before - 1].operation : NULL;
    bool is_claimed =
        other && ((other->kind == OPERATION_DIVIDE && before <= MOST_FOLLOWERS) ||
                  (other->access.reads && before == 1 && may_be_far(review, function, step - 2)));
    return blame + (is_claimed ? 0 : function->weights[step - 1].blame);
}

static void find(struct review *review, struct hot_function *function, uint32_t step,
                 struct finding **findings)
{
    const struct operation *operation = &function->routine.steps[step].operation;
    if (operation->kind != OPERATION_DIVIDE || operation->element.is_float)
        return;
    uint64_t cost = arithmetic_cost(review, function, step);
    if (review->time_basis != ADVICE_OF_SIMULATED_TIME)
        cost += scattered_blame(review, function, step);
    if (!arithmetic_is_notable(review, cost) || arithmetic_waits_for_memory(review, function, step))
        return;
    const char *library = arithmetic_library_file(review, function, step);
    if (!library || is_hash_table(library))
        findings_add(findings, review,
                     (struct finding){library ? OF_HASH : classify(review, function, step),
                                      function, step, .weight = cost, .removable = cost});
}

static char *word_fix(const struct finding *finding)
{
    const char *mask = finding->function->language == LANGUAGE_FORTRAN
                           ? "iand(x, n - 1) for mod(x, n)"
                           : "x & (n - 1) for x % n";
    bool is_wide =
        finding->function->routine.steps[finding->step].operation.source_element.size == WIDE_BYTES;
    switch (finding->kind) {
    case OF_COUNTER:
        return memory_copy_string("Count instead: keep the remainder and the quotient in variables "
                                  "that wrap and step, or split the loop into two nested ones.");
    case OF_HASH:
        return memory_copy_string(
            "Look each key up once and keep the iterator, or use a hash table whose size is a "
            "power of two, as the open-addressing ones are. Small dense keys can index a vector.");
    case BY_ANY:
        return memory_format("Test first for the cases that need no division, such as x < n, or "
                             "look small divisors up in a table of multipliers.%s",
                             is_wide ? " If the values fit in 32 bits, divide in those." : "");
    default:
        return memory_format(
            "Make the divisor a compile-time constant, or a power of two and then shift or mask: "
            "%s. Otherwise work out a multiplier for it once, as libdivide does.",
            mask);
    }
}

static void advise(struct review *review, const struct finding *finding)
{
    enum kind kind = finding->kind;
    // No general fix is known to pay for that.
    if (kind == BY_BRIEF_INVARIANT)
        return;
    if (kind == BY_ANY && finding_share(review, finding) < ARITHMETIC_LEAST_FOR_GENERAL_ADVICE)
        return;
    register_id divisor = finding->function->routine.steps[finding->step].operation.sources[1];
    bool is_invariant = kind == OF_COUNTER || kind == BY_INVARIANT;
    bool is_likely =
        kind == BY_STORED ||
        (is_invariant && operand_trend(finding->function, finding->step, divisor).is_reloaded);
    AUTO_FREE char *cause =
        kind == OF_HASH     ? memory_copy_string(", to find the bucket of an unordered map or set")
        : kind == BY_STORED ? memory_copy_string(", and its divisor likely seldom changes")
        : is_invariant      ? memory_format(", and its divisor %sdoes not change in the loop",
                                       is_likely ? "likely " : "")
                            : memory_copy_string("");
    AUTO_FREE char *more =
        is_invariant        ? memory_format("The divisor is invariant in the loop%s%s.",
                                            finding_loop_line(review, finding).text,
                                     kind == OF_COUNTER ? ", and the dividend counts up" : "")
        : kind == BY_STORED ? memory_copy_string("The divisor is read from a field or a global.")
                            : NULL;
    struct advice advice = finding_begin_advice(review, finding, "On dividing", more);
    advice.finding = memory_format("An integer division or remainder in %s takes %s%s.",
                                   review_name_at(review, finding->place),
                                   finding_time(review, finding).text, cause);
    advice.fix = word_fix(finding);
    advice.is_likely = is_likely;
    review_advise(review, advice);
}

void check_int_division(struct review *review)
{
    CLEANUP(findings_free) struct finding *findings = arithmetic_search(review, find);
    array_each (finding, findings)
        advise(review, finding);
}
