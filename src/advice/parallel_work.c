// What the rounds of a loop call, and how much they do.
#include "advice/arithmetic.h"
#include "advice/observed.h"
#include "advice/parallel_loop.h"
#include "base/array.h"

enum {
    MOST_CALLEES = 32,
    // Either takes about 100 µs.
    LEAST_STEPS = 500000,
    LEAST_SPAN_BYTES = 512 << 10,
};

static bool stores_outside(const struct hot_function *function, uint32_t step)
{
    const struct operation *operation = &function->routine.steps[step].operation;
    return operation->access.writes && operation->kind != OPERATION_STACK &&
           operation->instruction.flow != FLOW_CALL && !operation->access.is_thread_local &&
           !dataflow_is_slot(function->flow, step);
}

// Adds the user's functions that a loop calls to an array. False if it calls anything unknown.
static bool add_callees(struct review *review, const struct hot_function *function, uint32_t loop,
                        const struct hot_function ***callees)
{
    const struct routine *routine = &function->routine;
    for (uint32_t index = 0; index < arrlenu(routine->steps); index++) {
        const struct step *step = &routine->steps[index];
        bool calls = step->operation.instruction.flow == FLOW_CALL || step->callee;
        if (!calls || !routine_loop_holds(routine, loop, index) ||
            parallel_gives_up(routine, index) || math_call_is_known(step))
            continue;
        const struct hot_function *callee = review_callee_of(review, function, step);
        if (!callee || arrlenu(*callees) == MOST_CALLEES)
            return false;
        bool is_new = true;
        array_each (known, *callees)
            is_new &= *known != callee;
        if (is_new)
            arrput(*callees, callee);
    }
    return true;
}

bool parallel_calls_are_harmless(struct review *review, const struct hot_loop *loop)
{
    AUTO_ARRAY const struct hot_function **callees = NULL;
    if (!add_callees(review, loop->function, loop->id, &callees))
        return false;
    for (size_t i = 0; i < arrlenu(callees); i++) {
        const struct hot_function *callee = callees[i];
        for (uint32_t step = 0; step < arrlenu(callee->routine.steps); step++)
            if (stores_outside(callee, step))
                return false;
        if (!add_callees(review, callee, 0, &callees))
            return false;
    }
    return true;
}

const struct hot_loop *parallel_outer_loop(const struct review *review, const struct hot_loop *loop)
{
    const struct location *locations = review->profile->names.locations;
    uint32_t line = locations[review_place_of_loop(review, loop).location].line;
    const struct hot_loop *outer = loop->parent;
    while (outer && line && locations[review_place_of_loop(review, outer).location].line == line)
        outer = outer->parent;
    return outer;
}

bool parallel_loop_is_long(const struct review *review, const struct hot_loop *loop)
{
    const struct hot_function *function = loop->function;
    const struct hot_loop *outer = parallel_outer_loop(review, loop);
    for (uint32_t step = 0; step < arrlenu(function->routine.steps); step++) {
        const struct access_summary *seen = routine_loop_holds(&function->routine, loop->id, step)
                                                ? review_observed(review, function, step)
                                                : NULL;
        if (!seen || seen->pace == PACE_VARIED)
            continue;
        // A span is of all runs, so it tells of one only where no loop around moves the access.
        bool spans_one_run =
            !loop->is_innermost &&
            dataflow_address_trend(function->flow, loop->id, step).kind == TREND_LINEAR &&
            (!outer ||
             dataflow_address_trend(function->flow, outer->id, step).kind == TREND_INVARIANT);
        // Each run of it has at least one of an inner loop.
        const struct hot_loop *inner = &function->loops[function->routine.steps[step].loop - 1];
        if ((spans_one_run && seen->span_bytes >= LEAST_SPAN_BYTES) ||
            (double)seen->rounds * (double)arrlenu(inner->steps) >= LEAST_STEPS)
            return true;
    }
    return false;
}
