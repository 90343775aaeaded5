// Branches that the processor, or a simulator, often guessed wrong.
#include "advice/arithmetic.h"
#include "advice/simulated_time.h"
#include "base/array.h"

enum kind { CHOOSES_VALUE, CHOOSES_WORK, ENDS_LOOP, CHOOSES_TARGET };

enum {
    MISS_CYCLES = 20,
    MISS_NS = 7,
    MOST_SKID_STEPS = 12,
    MOST_ARM_STEPS = 8,
    // Below this, a real predictor, which has a longer memory, may well do better.
    LEAST_SIMULATED_MISS_PERCENT = 15,
};

static const struct {
    const char *subject;
    const char *fix;
    bool is_general;
} kinds[] = {
    [CHOOSES_VALUE] = {"A branch",
                       "Do without it: work out both sides and select one, or add the condition "
                       "as 0 or 1, as in out[n] = x; n += x > limit. Or sort the data, so that "
                       "like cases come together."},
    [CHOOSES_WORK] = {"A branch",
                      "Sort or partition the data so that like cases come together, or first "
                      "gather the items that pass, without a branch, and then work on those.",
                      true},
    [ENDS_LOOP] = {"The test that ends a loop",
                   "Its rounds vary in number. Handle several items in a round with one test for "
                   "all, pad the work to a fixed count, or take it in order of length.",
                   true},
    [CHOOSES_TARGET] = {"An indirect call or jump",
                        "Group the objects or cases by type, so that one target comes many times "
                        "in a row.",
                        true},
};

static bool is_guessed(const struct routine *routine, uint32_t step)
{
    const struct instruction *instruction = &routine->steps[step].operation.instruction;
    return instruction->flow == FLOW_BRANCH || routine->flow[step].is_indirect ||
           (instruction->flow == FLOW_CALL && !instruction->target && !instruction->memory);
}

// A sample of a miss may land some way past its branch, or on the comparison that is fused to it.
static uint32_t branch_of(const struct hot_function *function, uint32_t step)
{
    const struct routine *routine = &function->routine;
    if (routine->steps[step].operation.kind == OPERATION_COMPARE &&
        step + 1 < arrlenu(routine->steps) && is_guessed(routine, step + 1))
        return step + 1;
    for (size_t back = 0; back < MOST_SKID_STEPS; back++) {
        if (is_guessed(routine, step))
            return step;
        size_t count;
        const uint32_t *before = dataflow_predecessors(function->flow, step, &count);
        if (count != 1)
            break;
        step = before[0];
    }
    return NO_STEP;
}

// The steps from `step` on that do a little work, and then meet another path or branch again.
static bool is_short_arm(const struct hot_function *function, uint32_t step)
{
    const struct routine *routine = &function->routine;
    for (size_t length = 0; length <= MOST_ARM_STEPS && step < arrlenu(routine->steps); length++) {
        size_t paths;
        dataflow_predecessors(function->flow, step, &paths);
        enum instruction_flow flow = routine->flow[step].flow;
        if (paths > 1 || flow == FLOW_JUMP || (flow == FLOW_BRANCH && routine->steps[step].loop))
            return true;
        if (flow != FLOW_NEXT || routine->steps[step].operation.kind == OPERATION_DIVIDE)
            return false;
        step++;
    }
    return false;
}

static enum kind classify(const struct hot_function *function, uint32_t step)
{
    const struct routine *routine = &function->routine;
    uint32_t loop = routine->steps[step].loop;
    uint32_t target = routine->flow[step].target;
    if (routine->flow[step].flow != FLOW_BRANCH)
        return CHOOSES_TARGET;
    if (!target || step + 1 == arrlenu(routine->steps))
        return CHOOSES_WORK;
    if (!routine_loop_holds(routine, loop, target - 1) ||
        !routine_loop_holds(routine, loop, step + 1))
        return ENDS_LOOP;
    bool guards_loop =
        routine->steps[step + 1].loop != loop || routine->steps[target - 1].loop != loop;
    return !guards_loop && is_short_arm(function, step + 1) && is_short_arm(function, target - 1)
               ? CHOOSES_VALUE
               : CHOOSES_WORK;
}

// A simulator guesses that an indirect branch goes where it went last, and has too short a history
// for patterns in counters. Only a test of data is as hard for a real processor.
static bool is_credible(struct hot_function *function, uint32_t step, uint64_t misses,
                        uint64_t runs)
{
    uint32_t loop = function->routine.steps[step].loop;
    value_id flags = dataflow_operand(function->flow, step, REGISTER_FLAGS);
    return function->routine.flow[step].flow == FLOW_BRANCH &&
           (double)misses * 100 >= (double)runs * LEAST_SIMULATED_MISS_PERCENT &&
           (!loop || dataflow_trend(function->flow, loop, flags).kind > TREND_LINEAR);
}

// What the findings of this rule weigh is misses, and `removable` is their time.
static uint64_t time_of_misses(const struct review *review, uint64_t misses)
{
    if (!review->time)
        return 0;
    uint64_t ns_per_unit = review->time->metric.ns_per_unit;
    double each = review->time_basis == ADVICE_OF_SIMULATED_TIME ? SIMULATED_BRANCH_MISS_CYCLES
                  : ns_per_unit                                  ? MISS_NS / (double)ns_per_unit
                                                                 : MISS_CYCLES;
    return (uint64_t)MINIMUM((double)misses * each, (double)review->total);
}

static void search(struct review *review, struct hot_function *function, bool is_simulated,
                   struct finding **findings)
{
    size_t count = arrlenu(function->routine.steps);
    AUTO_FREE uint64_t *landed = review_step_counts(review, function, "branch-misses");
    AUTO_FREE uint64_t *runs =
        is_simulated ? review_step_counts(review, function, "branches") : NULL;
    AUTO_FREE uint64_t *misses = ALLOCATE(uint64_t, count);
    for (uint32_t step = 0; step < count; step++) {
        uint32_t branch = landed[step] ? branch_of(function, step) : NO_STEP;
        if (branch != NO_STEP)
            misses[branch] += landed[step];
    }
    for (uint32_t step = 0; step < count; step++) {
        if (!misses[step] || arithmetic_library_file(review, function, step) ||
            (is_simulated && !is_credible(function, step, misses[step], runs ? runs[step] : 0)))
            continue;
        findings_add(findings, review,
                     (struct finding){classify(function, step), function, step,
                                      .weight = misses[step],
                                      .removable = time_of_misses(review, misses[step])});
    }
}

// Without a clock no code is hot, so it is the functions with many of the misses.
static struct hot_function **list_functions(struct review *review, const struct analysis *misses)
{
    struct hot_function **list = NULL;
    struct hot_function **hot = review_hot_functions(review);
    array_each (function, hot)
        arrput(list, *function);
    const frame_id *frames = review->index->site_frames;
    for (site_id site = SITE_NO_CALLER + 1; !review->time && site < arrlenu(frames); site++) {
        if ((double)misses->site_self[site] < (double)misses->total * ADVICE_LEAST_SAVING)
            continue;
        uint32_t step;
        struct hot_function *function = review_function_at(review, frames[site], &step);
        array_each (known, list)
            function = *known == function ? NULL : function;
        if (function && review_is_users(review, function->id))
            arrput(list, function);
    }
    return list;
}

static char *word_evidence(struct review *review, const struct finding *finding,
                           const struct analysis *misses, bool is_simulated)
{
    struct buffer text = {0};
    buffer_format(&text, "%s %s of the %s branch misses are here",
                  is_simulated ? "In all," : "About", quantity_count(finding->weight).text,
                  quantity_count(misses->total).text);
    finding_append_lines(finding, &text);
    AUTO_FREE uint64_t *runs =
        is_simulated ? review_step_counts(review, finding->function, "branches") : NULL;
    if (runs && runs[finding->step] >= finding->heaviest)
        buffer_format(&text, ", and it misses %.0f%% of the times that it runs",
                      100 * (double)finding->heaviest / (double)runs[finding->step]);
    if (is_simulated)
        buffer_append_string(&text,
                             ". They are simulated: a real predictor learns longer patterns");
    else if (review->time)
        buffer_format(&text, ". Each is taken to cost %d cycles", MISS_CYCLES);
    buffer_append_string(&text, ".");
    return buffer_take_text(&text);
}

void check_unpredictable_branch(struct review *review)
{
    const struct analysis *misses = review_by_metric(review, "branch-misses");
    if (!misses || !misses->total || !misses->metric.counting)
        return;
    bool is_simulated = counting_has_sums(misses->metric.counting);
    bool is_likely = is_simulated || misses->metric.counting->precision < PRECISION_NO_SKID_ASKED;
    AUTO_ARRAY struct hot_function **functions = list_functions(review, misses);
    CLEANUP(findings_free) struct finding *findings = NULL;
    array_each (function, functions)
        search(review, *function, is_simulated, &findings);
    array_each (finding, findings) {
        double share = (double)finding->weight / (double)misses->total;
        struct advice advice = {.place = finding->place, .is_likely = is_likely};
        review_weigh(review, (double)MINIMUM(finding->removable, finding->function->self), &advice);
        if ((kinds[finding->kind].is_general || !review->time) &&
            (review->time ? advice.saving : share) < ARITHMETIC_LEAST_FOR_GENERAL_ADVICE)
            continue;
        advice.finding = memory_format(
            "%s in %s is %shard to predict: it has %.0f%% of the %sbranch misses.",
            kinds[finding->kind].subject, review_name_at(review, finding->place),
            is_likely ? "likely " : "", 100 * share, is_simulated ? "simulated " : "");
        advice.evidence = word_evidence(review, finding, misses, is_simulated);
        advice.fix = memory_copy_string(kinds[finding->kind].fix);
        review_advise(review, advice);
    }
}
