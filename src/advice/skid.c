// An interrupt is taken once the oldest instruction is done, so a sample names the one after that
// which was slow.
#include "advice/hot_code_state.h"

enum { NEIGHBOURS = 8, MOST_PATHS = 16 };

// How often a step runs, as far as the samples just before it tell.
static uint64_t heat_up_to(const struct hot_function *function, const uint64_t *counts,
                           uint32_t step)
{
    uint64_t heat = counts[step];
    for (uint32_t i = 1; i < NEIGHBOURS && i <= step; i++) {
        if (function->routine.flow[step - i].flow > FLOW_BRANCH)
            break;
        heat += counts[step - i];
    }
    return heat;
}

// Of the paths into a step, one that stays in its loop runs more often than one that enters.
static uint32_t likeliest_before(const struct hot_function *function, const uint64_t *counts,
                                 uint32_t step)
{
    const struct routine *routine = &function->routine;
    size_t count;
    const uint32_t *before = dataflow_predecessors(function->flow, step, &count);
    uint32_t best = step;
    bool is_best_inside = false;
    uint64_t most = 0;
    for (size_t i = 0; i < MINIMUM(count, (size_t)MOST_PATHS); i++) {
        bool is_inside = routine_loop_holds(routine, routine->steps[step].loop, before[i]);
        uint64_t heat = count > 1 ? heat_up_to(function, counts, before[i]) : 0;
        if (!i || is_inside > is_best_inside || (is_inside == is_best_inside && heat > most)) {
            best = before[i];
            is_best_inside = is_inside;
            most = heat;
        }
    }
    return best;
}

// A comparison and its branch are one operation to the processor, and are done together.
static bool is_fused_branch(const struct hot_function *function, uint32_t step)
{
    const struct routine *routine = &function->routine;
    return step && routine->flow[step].flow == FLOW_BRANCH &&
           routine->steps[step - 1].operation.kind == OPERATION_COMPARE &&
           routine->steps[step - 1].operation.access.reads;
}

void skid_undo(const struct hot_function *function, const struct metric *metric, uint64_t *counts)
{
    const struct counting *counting = metric->counting;
    if (counting &&
        (counting_has_sums(counting) || (counting->precision >= PRECISION_NO_SKID_ASKED &&
                                         counting->precision != PRECISION_AFTER_EVENT)))
        return;
    const struct routine *routine = &function->routine;
    size_t count = arrlenu(routine->steps);
    AUTO_FREE uint64_t *moved = ALLOCATE(uint64_t, count);
    for (uint32_t step = 0; step < count; step++) {
        if (!counts[step])
            continue;
        // A string instruction is interrupted in its midst.
        uint32_t slow = routine->steps[step].operation.kind == OPERATION_STRING
                            ? step
                            : likeliest_before(function, counts, step);
        moved[slow - is_fused_branch(function, slow)] += counts[step];
    }
    memcpy(counts, moved, count * sizeof *counts);
}
