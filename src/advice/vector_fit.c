#include "advice/vector_fit.h"

#include "advice/loop_versions.h"
#include "advice/memory_wait.h"
#include "advice/user_code.h"
#include "base/array.h"
#include "base/text.h"

enum {
    MOST_STEPS = 1024,
    MOST_CALLEE_STEPS = 48,
    MOST_BRANCHES = 6,
    LEAST_ELEMENTS = 12,
    // A long round pays for the set-up sooner.
    LEAST_ELEMENTS_OF_LONG_ROUND = 8,
    LONG_ROUND_STEPS = 12,
    // About what the outer caches deliver in the time of one step of arithmetic.
    MOST_BYTES_PER_STEP = 5,
    // Compilers keep to these even where the CPU has wider ones, which can lower its clock.
    USUAL_VECTOR_BYTES = 32,
    WIDEST_VECTOR_BYTES = 64,
};

#define BIT(blocker) (1U << (blocker))

// What the caches can stream as fast as narrow arithmetic takes it. Other cores share the last.
static uint64_t near_bytes(const struct review *review)
{
    const struct run *run = &review->profile->run;
    return MAXIMUM(run->l2_bytes, run->l3_bytes / 4 * 3);
}

bool loop_waits_for_memory(struct review *review, const struct hot_loop *loop,
                           const struct loop_streams *streams)
{
    // In a loop that does little but load, samples follow the loads even if those all hit.
    struct memory_wait wait = review_memory_wait(review, loop);
    bool is_near =
        streams->is_regular && streams->span_bytes && streams->span_bytes <= near_bytes(review);
    return wait.is_waiting && !(is_near && wait.evidence == WAIT_FROM_SAMPLES);
}

static bool has_vector_form(const struct operation *operation)
{
    enum operation_kind kind = operation->kind;
    if (operation->is_atomic || (operation->writes & REGISTER_BIT(REGISTER_OTHER)))
        return false;
    if (!operation->element.is_float && !operation->vector_size &&
        (kind == OPERATION_DIVIDE || (kind == OPERATION_LOGIC && operation->latency > 1) ||
         ((kind == OPERATION_ADD || kind == OPERATION_MULTIPLY) &&
          operation->element.size == sizeof(uint64_t) &&
          (operation->reads & REGISTER_BIT(REGISTER_FLAGS) ||
           __builtin_popcountll(operation->writes) > 2))))
        return false;
    return kind != OPERATION_OTHER && (kind < OPERATION_EXCHANGE || kind == OPERATION_CONTROL);
}

// Whether a function only computes on its arguments and constants, in a few steps.
static bool is_formula(const struct hot_function *function)
{
    const struct routine *routine = &function->routine;
    if (routine->loops || arrlenu(routine->steps) > MOST_CALLEE_STEPS)
        return false;
    for (uint32_t i = 0; i < arrlenu(routine->steps); i++) {
        const struct operation *operation = &routine->steps[i].operation;
        bool leaves = routine->flow[i].flow == FLOW_CALL ||
                      (routine->flow[i].flow == FLOW_JUMP && !routine->flow[i].target);
        if (leaves || !has_vector_form(operation) || operation->access.writes ||
            (operation->access.reads && (operation->access.base || operation->access.index)))
            return false;
    }
    return true;
}

static bool add_call(struct review *review, const struct hot_loop *loop, const struct step *call,
                     struct vector_fit *fit)
{
    if (step_calls(call, "sqrt") || step_calls(call, "sqrtf")) {
        fit->blockers |= BIT(BLOCKER_ERRNO);
        return true;
    }
    const struct hot_function *callee = review_callee_of(review, loop->function, call);
    if (!callee || !review_is_users(review, callee->id) || !is_formula(callee))
        return false;
    fit->blockers |= BIT(BLOCKER_CALL);
    fit->callee = callee->name;
    if (!fit->shape.element.size)
        array_each (step, callee->routine.steps)
            if (step->operation.element.is_float && !step->operation.vector_size)
                fit->shape.element = step->operation.element;
    return true;
}

// Vectors do both sides of each branch, so work that is nearly always skipped would cost more.
static bool mostly_skips_work(const struct hot_loop *loop, uint32_t arithmetic_steps)
{
    const struct routine *routine = &loop->function->routine;
    uint32_t skipped = 0;
    uint32_t in_block = 0;
    uint64_t weight = 0;
    array_each (step, loop->steps) {
        in_block += loop_step_is_arithmetic(loop, *step);
        weight += loop->function->weights[*step].blame;
        if (routine->flow[*step].flow == FLOW_NEXT)
            continue;
        bool is_cold = weight * 16 * arithmetic_steps < loop->self * in_block;
        skipped += is_cold ? in_block : 0;
        weight = in_block = 0;
    }
    return 2 * skipped > arithmetic_steps;
}

// Returns false if some step could not be done on vectors.
static bool add_steps(struct review *review, const struct hot_loop *loop, struct vector_fit *fit)
{
    uint32_t guards = 0; // each square root has a branch to its call
    array_each (id, loop->steps) {
        const struct step *step = &loop->function->routine.steps[*id];
        if (step->operation.instruction.flow == FLOW_CALL ? !add_call(review, loop, step, fit)
                                                          : !has_vector_form(&step->operation))
            return false;
        // Only the widest vectors can convert integers of 64 bits.
        if (step->operation.kind == OPERATION_CONVERT && !step->operation.source_element.is_float &&
            step->operation.source_element.size == sizeof(int64_t) &&
            review->profile->run.vector_bytes <= USUAL_VECTOR_BYTES)
            return false;
        guards += step->operation.kind == OPERATION_SQUARE_ROOT;
    }
    guards = fit->blockers & BIT(BLOCKER_ERRNO) ? guards : 0;
    if (fit->shape.data_branches <= guards)
        return true;
    fit->blockers |= BIT(BLOCKER_BRANCH);
    return fit->shape.data_branches - guards <= MOST_BRANCHES &&
           !mostly_skips_work(loop, fit->shape.arithmetic_steps);
}

static unsigned blockers_of_chains(const struct hot_loop *loop, const struct loop_streams *streams,
                                   bool *reduces)
{
    unsigned blockers = 0;
    const struct chain *chains = dataflow_chains(loop->function->flow, loop->id);
    array_each (chain, chains) {
        if (chain->is_induction)
            continue;
        *reduces = true;
        blockers |= streams->stores_in_place ? BIT(BLOCKER_SUM_IN_MEMORY) : 0;
        array_each (step, chain->steps) {
            const struct operation *operation = loop_operation(loop, *step);
            if (operation->element.is_float && operation->kind != OPERATION_MOVE &&
                !operation->vector_size)
                blockers |= BIT(BLOCKER_REDUCTION);
        }
    }
    return blockers;
}

// Returns false for a loop that must stay as it is, or would gain little.
static bool fit_scalar(struct review *review, struct vector_fit *fit)
{
    const struct loop_shape *shape = &fit->shape;
    const struct loop_streams *streams = &fit->streams;
    const struct hot_loop *loop = shape->loop;
    fit->blockers = blockers_of_chains(loop, streams, &fit->reduces);
    if (!add_steps(review, loop, fit) || !shape->element.size || !loop_has_only_reductions(loop))
        return false;
    bool is_float = shape->element.is_float;
    // Floats that an outer loop moves apart are rows of a matrix, but integers may be a knapsack's.
    if (streams->feeds_itself || (streams->is_one_array && !is_float) ||
        (streams->stores_in_place && !fit->reduces) ||
        (!streams->count && !(is_float && fit->reduces)) ||
        (streams->is_interleaved &&
         (!is_float || shape->arithmetic_steps < 2 * shape->access_steps)))
        return false;
    fit->blockers |= streams->is_interleaved * BIT(BLOCKER_INTERLEAVED) |
                     streams->has_open_stride * BIT(BLOCKER_OPEN_STRIDE);
    // Fortran and Rust rule out that arrays overlap.
    enum language language = loop->function->language;
    if (language != LANGUAGE_FORTRAN && language != LANGUAGE_RUST && !loop->has_calls &&
        (streams->reloads || shape->reloads_bound))
        fit->blockers |= BIT(BLOCKER_RELOADS);
    else if (language != LANGUAGE_FORTRAN && language != LANGUAGE_RUST && streams->may_overlap)
        fit->blockers |= BIT(BLOCKER_ALIASING);
    fit->blockers = fit->blockers ? fit->blockers : BIT(BLOCKER_COST_MODEL);
    uint64_t vector_bytes = review->profile->run.vector_bytes;
    fit->lanes = (double)(vector_bytes ? vector_bytes : WIDEST_VECTOR_BYTES) / shape->element.size;
    return true;
}

static bool is_intrinsic(const struct review *review, location_id location)
{
    const struct names *names = &review->profile->names;
    return text_ends_with(names_text(names, names->locations[location].file), "intrin.h");
}

// Clang gives intrinsics no lines of their own. But a loop that a compiler vectorised has a scalar
// remainder, unless its length is known; one without may be as wide as it was written.
static bool fit_narrow(const struct review *review, struct vector_fit *fit)
{
    const struct hot_loop *loop = fit->shape.loop;
    uint64_t vector_bytes = review->profile->run.vector_bytes;
    if (fit->shape.vector_size >= MINIMUM(vector_bytes, (uint64_t)USUAL_VECTOR_BYTES) ||
        loop->has_calls || fit->streams.is_interleaved || !fit->streams.count ||
        !loop_has_only_reductions(loop))
        return false;
    // The compiler had wider ones, and chose these.
    array_each (step, loop->function->routine.steps)
        if (step->operation.vector_size >= USUAL_VECTOR_BYTES)
            return false;
    bool has_intrinsics = false;
    bool shuffles = false;
    array_each (step, loop->steps) {
        has_intrinsics |= is_intrinsic(review, loop->function->routine.steps[*step].location);
        shuffles |= loop_operation(loop, *step)->kind == OPERATION_SHUFFLE;
    }
    bool is_compilers = !has_intrinsics && loop_has_scalar_version(loop);
    fit->blockers = BIT(is_compilers ? BLOCKER_TARGET : BLOCKER_WRITTEN_WIDTH);
    fit->lanes = (double)vector_bytes / fit->shape.vector_size;
    // What crosses lanes by hand does not widen easily.
    return is_compilers || !shuffles;
}

// Prefetching hides such a wait from the samples, until the arithmetic gets faster.
static bool is_bound_by_bandwidth(const struct review *review, const struct vector_fit *fit)
{
    uint64_t l2_bytes = review->profile->run.l2_bytes;
    return l2_bytes && fit->streams.span_bytes > MAXIMUM(4 * l2_bytes, near_bytes(review)) &&
           !fit->shape.loop->has_calls && !(fit->blockers & BIT(BLOCKER_REDUCTION)) &&
           fit->streams.round_bytes > (uint64_t)fit->shape.arithmetic_steps * MOST_BYTES_PER_STEP;
}

static bool find_blockers(struct review *review, struct vector_fit *fit)
{
    const struct hot_loop *loop = fit->shape.loop;
    double least_elements = fit->shape.has_seen_rounds && fit->shape.step_count >= LONG_ROUND_STEPS
                                ? LEAST_ELEMENTS_OF_LONG_ROUND
                                : LEAST_ELEMENTS;
    if (!fit->shape.is_counted || !fit->streams.is_regular || fit->streams.looks_up ||
        fit->shape.rounds * loop_round_elements(&fit->shape, &fit->streams) < least_elements ||
        loop_waits_for_memory(review, loop, &fit->streams))
        return false;
    // Without leave to reorder a sum, GCC computes the terms in vectors and adds them one by one.
    if (fit->shape.vector_size &&
        !(blockers_of_chains(loop, &fit->streams, &fit->reduces) & BIT(BLOCKER_REDUCTION)))
        return fit_narrow(review, fit);
    if (!fit_scalar(review, fit) || (fit->reduces && loop_sums_lanes(&fit->shape)))
        return false;
    const struct hot_loop *version = loop_vector_version(review, &fit->shape);
    if (!version)
        return true;
    struct loop_shape shape = loop_shape_of(review, version);
    struct loop_streams streams = loop_streams_of(review, version);
    fit->blockers = BIT(BLOCKER_FAILED_CHECK);
    return !loop_is_remainder(&fit->shape, loop_round_elements(&shape, &streams)) &&
           fit->streams.may_overlap && version->self < loop->self / 4;
}

struct vector_fit vector_fit_of(struct review *review, const struct hot_loop *loop)
{
    if (!loop->is_innermost || arrlenu(loop->steps) > MOST_STEPS)
        return (struct vector_fit){0};
    struct vector_fit fit = {loop_shape_of(review, loop), loop_streams_of(review, loop)};
    if (!find_blockers(review, &fit) || is_bound_by_bandwidth(review, &fit))
        fit.blockers = 0;
    fit.weight = loop->self;
    array_each (step, loop->steps)
        if (fit.callee && loop_operation(loop, *step)->instruction.flow == FLOW_CALL)
            fit.weight += loop->function->weights[*step].callees;
    return fit;
}
