#include "advice/memory_wait.h"

#include "advice/hot_code_state.h"
#include "advice/observed.h"

enum { LEAST_WAITING_PERCENT = 40 };

const uint64_t *review_access_waits(struct review *review, const struct hot_function *function)
{
    struct function_state *state = CONTAINER_OF(function, struct function_state, function);
    if (state->waits)
        return state->waits;
    const struct routine *routine = &function->routine;
    state->waits = ALLOCATE(uint64_t, arrlenu(routine->steps));
    for (uint32_t step = 0; step < arrlenu(routine->steps); step++) {
        const struct operation *operation = &routine->steps[step].operation;
        uint32_t loop = routine->steps[step].loop;
        if (!function->weights[step].blame || !operation->access.reads || operation->latency > 4 ||
            dataflow_is_slot(function->flow, step) ||
            review_reach(review, review_observed(review, function, step)) == REACH_L1 ||
            (loop && dataflow_address_trend(function->flow, loop, step).kind == TREND_INVARIANT))
            continue;
        state->waits[step] = function->weights[step].blame;
    }
    return state->waits;
}

struct memory_wait review_memory_wait(struct review *review, const struct hot_loop *loop)
{
    const uint64_t *waits = review_access_waits(review, loop->function);
    struct memory_wait wait = {
        .evidence = CONTAINER_OF(loop->function, struct function_state, function)->evidence,
        .step = NO_STEP};
    array_each (step, loop->steps) {
        wait.weight += waits[*step];
        if (waits[*step] > (wait.step == NO_STEP ? 0 : waits[wait.step]))
            wait.step = *step;
    }
    wait.is_waiting = (double)wait.weight * 100 > (double)loop->self * LEAST_WAITING_PERCENT;
    return wait;
}
