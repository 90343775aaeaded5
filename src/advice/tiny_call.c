// Functions so short that calling them is much of what they cost.
#include <math.h>

#include "advice/memory_wait.h"
#include "advice/user_code.h"
#include "advice/whole_run.h"
#include "base/buffer.h"
#include "query/call_counts.h"

enum {
    MOST_STEPS = 24,
    SLOW_LATENCY = 10,
    // What a call adds besides saving registers: the call, the return, an argument and the result.
    CALL_STEPS = 4,
};
#define MOST_NS_PER_CALL 10.0

struct body {
    unsigned steps;
    unsigned overhead; // of those
    double slow;       // time that inlining leaves as it is
};

// Returns false for one that loops or calls.
static bool measure_body(struct review *review, const struct hot_function *function,
                         struct body *body)
{
    const struct routine *routine = &function->routine;
    *body = (struct body){0};
    if (routine->loops || arrlenu(routine->steps) > 2 * (size_t)MOST_STEPS)
        return false;
    const uint64_t *waits = review_access_waits(review, function);
    for (size_t i = 0; i < arrlenu(routine->steps); i++) {
        const struct operation *operation = &routine->steps[i].operation;
        const struct flow_step *flow = &routine->flow[i];
        if (flow->flow == FLOW_CALL || (flow->flow == FLOW_JUMP && !flow->target))
            return false;
        body->steps += !flow->is_padding && operation->kind != OPERATION_NOTHING;
        body->overhead += operation->kind == OPERATION_STACK;
        bool is_slow = operation->is_atomic || operation->latency >= SLOW_LATENCY ||
                       operation->kind == OPERATION_STRING;
        body->slow += (double)(is_slow ? function->weights[i].blame : waits[i]);
    }
    return body->steps <= MOST_STEPS;
}

// The instruction that leads to most of a function's samples.
struct caller {
    call_id call;
    uint64_t weight;
    struct hot_function *function;
    uint32_t step;
};

static struct caller find_caller(struct review *review, const struct hot_function *function)
{
    const struct analysis *time = review->time;
    const struct profile_index *index = review->index;
    AUTO_FREE bool *chosen = ALLOCATE(bool, index->by_function.count);
    chosen[function->id] = true;
    AUTO_ARRAY call_id *calls = analysis_calls_of(time, chosen);
    CLEANUP(map_deinit) struct map weights = {0};
    struct caller best = {0};
    array_each (call, calls) {
        call_id parent = time->calls->parent[*call];
        frame_id frame = index->site_frames[time->calls->site[parent]];
        if (!parent || frame == index->site_frames[time->calls->site[*call]])
            continue;
        uint64_t weight = *map_slot(&weights, frame) += analysis_total(time, *call);
        if (weight > best.weight)
            best = (struct caller){parent, weight};
    }
    if (best.call)
        best.function = review_function_at(review, index->site_frames[time->calls->site[best.call]],
                                           &best.step);
    return best;
}

static const char *describe_fix(const struct review *review, const struct hot_function *function,
                                const struct caller *caller)
{
    const struct step *call = &caller->function->routine.steps[caller->step];
    const struct function *rows = review->profile->names.functions;
    if (caller->function->module != function->module)
        return "It is called across libraries: define it inline in a header.";
    if (!call->operation.instruction.target && !call->callee)
        return function->language == LANGUAGE_CPP
                   ? "It is called through a pointer, nearly always to this function. Make the "
                     "call "
                     "direct, with `final` or a template, so that it can be inlined."
                   : "It is called through a pointer, nearly always to this function. Call it "
                     "directly, so that it can be inlined.";
    if (call->callee && strstr(call->callee, "@plt"))
        return "Make it static or hidden, or build with -fno-semantic-interposition, so that it "
               "can "
               "be inlined.";
    if (function->language == LANGUAGE_RUST)
        return "Mark it #[inline], or build with lto = true.";
    if (rows[function->id].file && rows[function->id].file == rows[caller->function->id].file)
        return function->language == LANGUAGE_FORTRAN
                   ? "Have it inlined: put it in the caller's module, or build with -O3 -flto."
                   : "Have it inlined: make it `static inline`, and drop any noinline attribute.";
    return function->language == LANGUAGE_FORTRAN
               ? "Have it inlined: build with -flto."
               : "Have it inlined: define it `static inline` in a header, or build with -flto.";
}

// Returns false if the count shows that a call takes long, whatever its length.
static bool describe_calls(struct review *review, const struct hot_function *function,
                           struct buffer *text)
{
    if (!review->profile->call_entries || call_counts_are_wider(review->time))
        return true;
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, review->time);
    const struct function_calls *calls = &counts.functions[function->id];
    if (!call_counts_can_divide(calls))
        return true;
    double each_ns = (double)function->self * review->whole_run->ns_per_unit / (double)calls->count;
    buffer_format(text, " It was called %s%s times", calls->margin ? "about " : "",
                  quantity_count(calls->margin ? quantity_round(calls->count) : calls->count).text);
    buffer_format(text, each_ns ? ", for %.1f ns each." : ".", each_ns);
    return each_ns <= MOST_NS_PER_CALL;
}

static void check_function(struct review *review, const struct hot_function *function)
{
    struct body body;
    if (!measure_body(review, function, &body) || body.slow > (double)function->self / 2)
        return;
    struct caller caller = find_caller(review, function);
    if (!caller.function || caller.step == NO_STEP || caller.function->is_silenced ||
        !review_is_users(review, caller.function->id))
        return;
    const struct step_weight *at_call = &caller.function->weights[caller.step];
    // A call with many targets cannot be made direct.
    const struct step *call = &caller.function->routine.steps[caller.step];
    if (!call->operation.instruction.target && !call->callee &&
        (double)caller.weight < 0.9 * (double)at_call->callees)
        return;
    // The sample for a return lands in the caller.
    bool has_next = caller.step + 1 < arrlenu(caller.function->routine.steps);
    double around = (double)(at_call->self + (has_next ? at_call[1].self : 0));
    double part = fmin((double)(CALL_STEPS + body.overhead) / body.steps, 1);
    double weight = part * ((double)function->self - body.slow) + around;
    AUTO_BUFFER struct buffer evidence = {0};
    struct advice_place place = review_place_of_step(review, caller.function, caller.step);
    buffer_format(&evidence, "%.0f%% of the time in it comes from one call, in %s%s.",
                  fmin(100 * (double)caller.weight / (double)function->self, 100),
                  review_name_at(review, place),
                  caller.function->routine.steps[caller.step].loop ? ", in a loop" : "");
    if (!whole_matters(review, weight) || !describe_calls(review, function, &evidence))
        return;
    struct advice advice = {
        .place = review_place_of_step(review, function, 0),
        .finding = memory_format("%s is only %s long, and with the calls to it takes %s of the CPU "
                                 "time, %s of it likely "
                                 "for the call itself.",
                                 function->name, quantity_of(body.steps, "instruction").text,
                                 whole_share(review, (double)function->self + around).text,
                                 2 * weight >= (double)function->self + around ? "much" : "some"),
        .evidence = buffer_take_text(&evidence),
        .fix = memory_copy_string(describe_fix(review, function, &caller)),
        .is_likely = true,
    };
    // What was inlined into it is not what is to be inlined.
    const struct location *locations = review->profile->names.locations;
    while (locations[advice.place.location].inlined_at)
        advice.place.location = locations[advice.place.location].inlined_at;
    review_weigh(review, weight, &advice);
    review_advise(review, advice);
}

void check_tiny_hot_call(struct review *review)
{
    struct hot_function **functions = review_hot_functions(review);
    array_each (function, functions)
        if ((*function)->self)
            check_function(review, *function);
}
