// The rule `contended-atomic`: threads that take turns at owning one cache line.
#include "advice/observed.h"
#include "advice/user_code.h"
#include "base/array.h"
#include "base/quantity.h"

enum {
    MOST_ROWS = 100000,                       // of the samples, that are looked at
    MOST_SPAN_BYTES = 16 * ACCESS_LINE_BYTES, // over more, threads seldom meet
    MOST_LINES_IN_TURN = 16,
    LANDING_STEPS = 2, // after an atomic, where its samples are looked for
    MOST_RETRY_STEPS = 24,
    LEAST_MEETING_PERCENT = 10,
    LEAST_MEETINGS = 4,
    MEETING_NS = 2000000,
};

// Who ran an atomic.
struct company {
    size_t threads;
    uint64_t samples;
    uint64_t meetings; // samples that closely follow one of another thread, on another CPU
};

static bool is_at(const struct review *review, stack_id stack, const struct hot_function *function,
                  uint32_t step)
{
    const struct profile *profile = review->profile;
    const struct frame *frame = &profile->frames[profile->nodes[profile->stacks[stack]].frame];
    uint32_t at = frame->module == function->module
                      ? routine_step_at(&function->routine, frame->address)
                      : NO_STEP;
    return at != NO_STEP && at - step <= LANDING_STEPS;
}

// A long recording is read in stretches, so that neighbours in time stay neighbours.
static struct company find_company(const struct review *review, const struct hot_function *function,
                                   uint32_t step)
{
    enum { STRETCH = 1000 };
    const struct sample_filter *filter = &review->time->filter;
    const struct series *series = filter->series;
    const struct thread *threads = review->profile->threads;
    size_t gap = (filter->end - filter->first) / MOST_ROWS * STRETCH;
    uint64_t near_ns = MAXIMUM(2 * series->period_ns, (uint64_t)MEETING_NS);
    CLEANUP(map_deinit) struct map seen = {0};
    CLEANUP(map_deinit) struct map last_rows = {0}; // by process
    struct company company = {0};
    for (size_t row = filter->first; row < filter->end; row += 1 + (row % STRETCH ? 0 : gap)) {
        if (!is_at(review, series->stack[row], function, step) ||
            !analysis_weight(review->time, row))
            continue;
        thread_id thread = series->thread[row];
        uint64_t *last = map_slot(&last_rows, threads[thread].process);
        company.samples++;
        company.meetings +=
            *last && series->thread[*last - 1] != thread &&
            (review->profile->lacks_cpus || series->cpu[*last - 1] != series->cpu[row]) &&
            series->time_ns[row] - series->time_ns[*last - 1] <= near_ns;
        *last = row + 1;
        map_put(&seen, thread, true);
    }
    company.threads = seen.count;
    return company;
}

static bool is_same_address(const struct hot_function *function, uint32_t a, uint32_t b)
{
    const struct access *first = &function->routine.steps[a].operation.access;
    const struct access *second = &function->routine.steps[b].operation.access;
    return first->displacement == second->displacement &&
           dataflow_operand(function->flow, a, first->base) ==
               dataflow_operand(function->flow, b, second->base) &&
           dataflow_operand(function->flow, a, first->index) ==
               dataflow_operand(function->flow, b, second->index);
}

// With that of the plain load before a compare-and-swap, which takes the miss in its place.
static uint64_t weigh_atomic(const struct hot_function *function, uint32_t step)
{
    const struct step *steps = function->routine.steps;
    uint64_t weight = function->weights[step].blame;
    for (uint32_t i = step;
         i-- > step - MINIMUM(step, MOST_RETRY_STEPS) && !steps[i].operation.is_atomic;)
        if (steps[i].operation.access.reads && is_same_address(function, i, step))
            weight += function->weights[i].blame;
    return weight;
}

enum sharing { SHARING_UNKNOWN, SHARING_NONE, SHARING_LINE, SHARING_VARIABLE };

static enum sharing find_sharing(const struct review *review, const struct hot_function *function,
                                 uint32_t step)
{
    const struct access *access = &function->routine.steps[step].operation.access;
    const struct access_summary *observed = review_observed(review, function, step);
    if (!access->base && !access->index)
        return SHARING_VARIABLE;
    if (!observed || observed->sharing.compared < ADVICE_LEAST_SAMPLES)
        return SHARING_UNKNOWN;
    if (observed->sharing.same_line < observed->sharing.compared / MOST_LINES_IN_TURN + 1)
        return SHARING_NONE;
    return observed->sharing.same_address > observed->sharing.same_line / MOST_LINES_IN_TURN
               ? SHARING_VARIABLE
               : SHARING_LINE;
}

static bool may_be_shared(const struct review *review, const struct hot_function *function,
                          uint32_t step)
{
    const struct access_summary *observed = review_observed(review, function, step);
    // A locked operation on the stack is how compilers write a fence.
    return !function->routine.steps[step].operation.access.is_thread_local &&
           !dataflow_is_slot(function->flow, step) &&
           find_sharing(review, function, step) != SHARING_NONE &&
           (!observed || observed->span_bytes <= MOST_SPAN_BYTES);
}

// An atomic of the function's that is run again until it succeeds, with a hint that it spins.
static bool is_lock(const struct hot_function *function, uint32_t step)
{
    const struct step *steps = function->routine.steps;
    const struct operation *atomic = &steps[step].operation;
    if (atomic->kind != OPERATION_EXCHANGE)
        return false;
    size_t end = MINIMUM(step + MOST_RETRY_STEPS, arrlenu(steps));
    for (uint32_t i = step - MINIMUM(step, MOST_RETRY_STEPS); i < end; i++)
        if (steps[i].operation.kind == OPERATION_PAUSE)
            return true;
    // A plain swap, unlike an addition or a comparison, sets no flags.
    return steps[step].loop && !(atomic->writes & REGISTER_BIT(REGISTER_FLAGS)) &&
           arrlenu(function->loops[steps[step].loop - 1].steps) <= MOST_RETRY_STEPS / 3;
}

static const char *word_fix(const struct review *review, const struct hot_function *function,
                            uint32_t step, enum language language)
{
    const struct step *atomic = &function->routine.steps[step];
    enum sharing sharing = find_sharing(review, function, step);
    if (sharing == SHARING_LINE)
        return "Keep the threads' variables 64 bytes apart, by alignment or padding.";
    if (review_step_is_within(review, atomic, "_Sp_counted"))
        return "It is the count of a std::shared_ptr. Pass a reference or a plain pointer here, in "
               "place of a copy.";
    if (review_step_is_within(review, atomic, "alloc::sync::"))
        return "It is the count of an Arc. Borrow here, in place of a clone.";
    if (is_lock(function, step))
        return "It likely takes a spin lock. Take that once for a batch of work, or give each part "
               "of the data its own.";
    if (language == LANGUAGE_FORTRAN)
        return "Let each thread add up in a private variable, as a `reduction` clause does, and "
               "combine those at the end.";
    if (sharing == SHARING_VARIABLE)
        return "Let each thread work in a local variable, and update the shared one once, or once "
               "for each batch.";
    return "Let each thread work in a local variable, and update the shared one once, or once for "
           "each batch. If each has its own already, keep them 64 bytes apart.";
}

struct atomic {
    struct hot_function *function;
    uint32_t step;
    struct main_caller told; // the user's step that the advice is for
};

static void gather(struct review *review, struct hot_function *function, struct atomic **atomics,
                   struct cause **causes)
{
    bool has_told = review_is_users(review, function->id);
    bool is_users = has_told;
    struct main_caller told = {function, .share = 1};
    for (uint32_t step = 0; step < arrlenu(function->routine.steps); step++) {
        if (!function->routine.steps[step].operation.is_atomic || !function->weights[step].blame ||
            !may_be_shared(review, function, step))
            continue;
        told = has_told ? told : review_main_caller(review, function, true);
        has_told = true;
        told.step = is_users ? step : told.step;
        if (!told.function)
            return;
        uint64_t weight = (uint64_t)((double)weigh_atomic(function, step) * told.share);
        arrput(*atomics, ((struct atomic){function, step, told}));
        causes_add(causes, review, told.function, told.step, weight);
    }
}

static void advise(struct review *review, const struct cause *cause, const struct atomic *atomic)
{
    struct company company = find_company(review, atomic->function, atomic->step);
    if (company.meetings < LEAST_MEETINGS ||
        company.meetings * 100 < company.samples * LEAST_MEETING_PERCENT)
        return;
    static const char *const places[] = {
        [SHARING_UNKNOWN] = " Whether they use the same cache line is not known.",
        [SHARING_LINE] = " Each updates a variable of its own, in the same line: false sharing.",
        [SHARING_VARIABLE] = " They update the same variable.",
    };
    const char *where = places[find_sharing(review, atomic->function, atomic->step)];
    struct advice advice = {
        .place = cause->place,
        .finding =
            memory_format("An atomic update in %s takes %s of the time: %zu threads likely pass "
                          "its cache line back and forth.",
                          review_name_at(review, cause->place),
                          quantity_share(cause->weight, review->total).text, company.threads),
        .evidence = memory_format("%s of its samples closely follow one that another thread took "
                                  "there, on another CPU.%s",
                                  quantity_share(company.meetings, company.samples).text, where),
        .fix = memory_copy_string(
            word_fix(review, atomic->function, atomic->step, cause->function->language)),
        .is_likely = true,
    };
    review_weigh(review, (double)cause->weight, &advice);
    review_advise(review, advice);
}

void check_contended_atomic(struct review *review)
{
    // A simulator runs one thread at a time.
    if (!review->time || profile_has_sums(review->profile))
        return;
    AUTO_ARRAY struct atomic *atomics = NULL;
    AUTO_ARRAY struct cause *causes = NULL;
    struct hot_function **lists[] = {review_hot_functions(review), review_hot_templates(review)};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        array_each (function, lists[i])
            gather(review, *function, &atomics, &causes);
    array_each (cause, causes) {
        const struct atomic *heaviest = NULL;
        array_each (atomic, atomics)
            if (atomic->told.function == cause->function && atomic->told.step == cause->step &&
                (!heaviest || atomic->function->weights[atomic->step].blame >
                                  heaviest->function->weights[heaviest->step].blame))
                heaviest = atomic;
        if (heaviest && (double)cause->weight >= (double)review->total * ADVICE_LEAST_SAVING)
            advise(review, cause, heaviest);
    }
}
