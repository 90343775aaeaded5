// Calls of the mathematical library, and what their arguments tell of a cheaper way.
#include <stdio.h>

#include "advice/arithmetic.h"
#include "advice/memory_wait.h"
#include "advice/recipe.h"
#include "base/array.h"

enum family { SMOOTH, WAVE, GROWTH, POWER, ROUNDING, EXTREME, LENGTH, MODULO, COMPLEX, WIDE };

// Each name also stands for those with "f" and "l" after it.
static const struct routine_row {
    const char *names;
    enum family family;
    uint8_t argument_count; // 0 where they are not all in vector registers
} routines[] = {
    {" sin cos sincos ", WAVE, 1},
    {" exp exp2 exp10 ", GROWTH, 1},
    {" log log2 log10 log1p expm1 tan asin acos atan sinh cosh tanh asinh acosh atanh cbrt erf "
     "erfc tgamma lgamma j0 j1 y0 y1 ",
     SMOOTH, 1},
    {" atan2 ", SMOOTH, 2},
    {" cexp clog cpow csqrt csin ccos ", SMOOTH},
    {" pow ", POWER, 2},
    {" floor ceil trunc rint nearbyint round lround llround lrint llrint ", ROUNDING, 1},
    {" fmin fmax ", EXTREME, 2},
    {" hypot ", LENGTH, 2},
    {" cabs ", LENGTH},
    {" fmod remainder ", MODULO, 2},
    {" __muldc3 __mulsc3 __divdc3 __divsc3 ", COMPLEX},
    {" __divti3 __udivti3 __modti3 __umodti3 ", WIDE},
};

// Of families whose fix does not depend on the arguments.
static const char *const family_fixes[] = {
    [ROUNDING] =
        "Let the compiler round in place: build with -march=native -fno-math-errno. "
        "For round and lround that is not enough, so use rint and lrint if ties may go to even.",
    [EXTREME] = "If no value is a NaN, write a < b ? a : b, which is one instruction, or build "
                "with -ffinite-math-only -fno-signed-zeros.",
    [LENGTH] = "Unless the squares can overflow, write sqrt(x * x + y * y), and leave the root "
               "out where lengths are only compared.",
    [MODULO] = "If the quotient is small, write x - y * trunc(x / y) for fmod, with rint for "
               "remainder, or subtract y when x passes it.",
    [COMPLEX] = "If no value is infinite or near overflow, build with -fcx-limited-range (gcc) "
                "or -ffast-math, or write the operation out in real and imaginary parts.",
    [WIDE] = "That is a division of 128 bits. With a fixed modulus, Montgomery or Barrett "
             "reduction does it by multiplying.",
};

enum remedy {
    HOIST,
    BY_FAMILY,
    BYTE_TABLE,
    ROUND_TABLE,
    MULTIPLY,
    RECUR,
    SINGLE,
    GENERAL,
    REMEDIES
};

static const struct {
    const char *cause; // ends the finding
    const char *fix;
    unsigned percent; // of the call that the fix could take off
    bool is_likely;
} remedies[] = {
    [HOIST] = {", and likely give the same result in each round",
               "Call it once, before the loop. The compiler does not, as the call may set errno "
               "or a store may change the argument.",
               100, true},
    [BY_FAMILY] = {", for what a few instructions can do", NULL, 100},
    [BYTE_TABLE] = {", and their argument is likely made from one byte",
                    "Work out the 256 possible results once, and look them up in a table.", 100,
                    true},
    [ROUND_TABLE] = {", and likely repeat the same arguments in each round of the outer loop",
                     "Work them out once, into a table that the inner loop's counter indexes.", 100,
                     true},
    [MULTIPLY] = {", and their exponent is a constant",
                  "For a whole exponent multiply, as in x * x * x; for halves and thirds use sqrt "
                  "and cbrt. For any other, a table or a polynomial over the range of x is faster.",
                  100},
    [RECUR] = {", and their argument grows by the same step in each round",
               "Look the values up in a table that is made once, or get each from the last: exp "
               "by one multiplication, sine and cosine by a rotation. Start afresh now and then, "
               "as errors add up.",
               100},
    [SINGLE] = {", in double precision for an argument that is a float", NULL, 60},
    [GENERAL] = {"", NULL, 100},
};

struct callee {
    const struct routine_row *row;
    char name[24];
    bool is_double;
    bool is_long;
};

static bool find_callee(const char *label, struct callee *callee)
{
    size_t length = label ? strcspn(label, "@") : 0;
    if (!length || length >= sizeof callee->name)
        return false;
    *callee = (struct callee){0};
    memcpy(callee->name, label, length);
    for (size_t cut = 0; cut <= (label[length - 1] == 'f' || label[length - 1] == 'l'); cut++) {
        char word[sizeof callee->name + 2];
        snprintf(word, sizeof word, " %.*s ", (int)(length - cut), callee->name);
        for (size_t i = 0; i < COUNT_OF(routines); i++) {
            if (!strstr(routines[i].names, word))
                continue;
            callee->row = &routines[i];
            callee->is_double = !cut;
            callee->is_long = cut && label[length - 1] == 'l';
            return true;
        }
    }
    return false;
}

bool math_call_is_known(const struct step *step)
{
    struct callee callee;
    return step->callee && (find_callee(step->callee, &callee) || step_calls(step, "sqrt") ||
                            step_calls(step, "sqrtf"));
}

static enum remedy choose_remedy(struct hot_function *function, uint32_t step,
                                 const struct callee *callee)
{
    enum family family = callee->row->family;
    size_t count = callee->is_long ? 0 : callee->row->argument_count;
    struct recipe outermost = {0};
    struct recipe all = {.is_linear = true, .repeats = true};
    for (size_t i = 0; i < count; i++) {
        outermost.ingredients |= recipe_of(function, step, REGISTER_FIRST_VECTOR + i).ingredients;
        struct recipe recipe = recipe_past_widening(function, step, REGISTER_FIRST_VECTOR + i);
        all.ingredients |= recipe.ingredients;
        all.byte_count += recipe.byte_count;
        all.repeats &= recipe.repeats;
        all.is_linear &= recipe.is_linear;
    }
    if (count && function->routine.steps[step].loop && recipe_is_of(&all, 0))
        return HOIST;
    if (family >= ROUNDING)
        return BY_FAMILY;
    if (recipe_is_of(&all, INGREDIENT_BYTE) && all.byte_count == 1)
        return BYTE_TABLE;
    bool counts = recipe_is_of(&all, INGREDIENT_COUNTER);
    if (counts && all.repeats)
        return ROUND_TABLE;
    if (family == POWER && count && operand_is_literal(function, step, REGISTER_FIRST_VECTOR + 1))
        return MULTIPLY;
    if (counts && all.is_linear && (family == WAVE || family == GROWTH))
        return RECUR;
    return callee->is_double && recipe_is_of(&outermost, INGREDIENT_SINGLE) ? SINGLE : GENERAL;
}

// Tells apart the calls that need different words.
static unsigned kind_of(const struct callee *callee, enum remedy remedy)
{
    return (remedy == BY_FAMILY ? callee->row->family : 0) * REMEDIES + remedy;
}

static void find(struct review *review, struct hot_function *function, uint32_t step,
                 struct finding **findings)
{
    const struct step_weight *weight = &function->weights[step];
    uint64_t cost = weight->library + weight->blame;
    struct callee callee;
    if (!weight->library || !arithmetic_is_notable(review, cost) ||
        !find_callee(function->routine.steps[step].callee, &callee) ||
        arithmetic_library_file(review, function, step))
        return;
    uint32_t loop = function->routine.steps[step].loop;
    if (loop && review_memory_wait(review, &function->loops[loop - 1]).weight > cost &&
        arithmetic_waits_for_memory(review, function, step))
        return;
    enum remedy remedy = choose_remedy(function, step, &callee);
    findings_add(
        findings, review,
        (struct finding){kind_of(&callee, remedy), function, step, .weight = cost,
                         .removable = (uint64_t)((double)cost * remedies[remedy].percent / 100)});
}

static char *word_fix(const struct finding *finding, const struct callee *callee)
{
    enum remedy remedy = finding->kind % REMEDIES;
    enum language language = finding->function->language;
    if (remedies[remedy].fix)
        return memory_copy_string(remedies[remedy].fix);
    if (remedy == BY_FAMILY)
        return memory_copy_string(family_fixes[callee->row->family]);
    if (remedy == SINGLE && (language == LANGUAGE_FORTRAN || language == LANGUAGE_RUST))
        return memory_copy_string("Keep the argument in single precision, literals too, if that "
                                  "is enough.");
    if (remedy == SINGLE)
        return memory_format("Call %sf, with float literals such as 0.5f, if single precision is "
                             "enough.",
                             callee->name);
    bool may_vectorise = finding_is_in_loop(finding) && language != LANGUAGE_RUST &&
                         callee->row->argument_count && !callee->is_long;
    return memory_format(
        "%s results whose arguments repeat, or use a table or a polynomial for the range that "
        "occurs.%s",
        callee->row->family == POWER ? "Where the exponent is a whole number, multiply. Else keep"
                                     : "Call it only where its result is used. Keep",
        may_vectorise ? " If the rounds are independent and have no branches, gcc -O3 -ffast-math "
                        "may call glibc's vector version."
                      : "");
}

static void advise(struct review *review, const struct finding *finding)
{
    enum remedy remedy = finding->kind % REMEDIES;
    struct callee callee;
    if (!find_callee(finding->function->routine.steps[finding->step].callee, &callee) ||
        (remedy == GENERAL && finding_share(review, finding) < ARITHMETIC_LEAST_FOR_GENERAL_ADVICE))
        return;
    AUTO_FREE char *more =
        finding_is_in_loop(finding)
            ? memory_format("They are in the loop%s%s.", finding_loop_line(review, finding).text,
                            remedy == HOIST ? ", where the arguments are invariant" : "")
            : NULL;
    struct advice advice = finding_begin_advice(review, finding, "In these calls", more);
    advice.finding = memory_format("Calls of %s%s from %s take %s%s.", callee.name,
                                   finding->has_several_callees ? " and the like" : "",
                                   review_name_at(review, finding->place),
                                   finding_time(review, finding).text, remedies[remedy].cause);
    advice.fix = word_fix(finding, &callee);
    advice.is_likely = remedies[remedy].is_likely;
    review_advise(review, advice);
}

void check_math_call(struct review *review)
{
    CLEANUP(findings_free) struct finding *findings = arithmetic_search(review, find);
    array_each (finding, findings)
        advise(review, finding);
}
