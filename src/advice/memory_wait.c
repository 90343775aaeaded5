#include "advice/memory_wait.h"

#include "advice/hot_code_state.h"
#include "advice/observed.h"

enum {
    LEAST_WAITING_PERCENT = 40,
    NEIGHBOURS = 8,     // on either side, that tell what a step costs when it does not wait
    CLUSTER_FACTOR = 3, // a wait stands out from those by this much
    MISS_SKID = 2,      // steps by which samples of misses and of time may disagree
    SLOW_LATENCY = 10,  // such work has samples after it, wherever its operand is
    NEAR_MISS_CYCLES = 15,
    FAR_MISS_CYCLES = 300,
    CYCLES_PER_NS = 3,
};

// What a recording has counted for each step. Either may be NULL.
struct misses {
    uint64_t *near; // of the first cache
    uint64_t *far;  // of the last
};

static enum trend_kind trend_of_access(const struct hot_function *function, uint32_t step)
{
    uint32_t loop = function->routine.steps[step].loop;
    const struct access *access = &function->routine.steps[step].operation.access;
    if (loop)
        return dataflow_address_trend(function->flow, loop, step).kind;
    return access->base || access->index ? TREND_COMPUTED : TREND_INVARIANT;
}

// The processor fetches such lines from its other caches before they are wanted.
static bool is_streamed(const struct review *review, const struct hot_function *function,
                        uint32_t step)
{
    int64_t stride;
    return review_stride(review, function, step, &stride) && stride >= -ACCESS_LINE_BYTES &&
           stride <= ACCESS_LINE_BYTES;
}

static bool may_miss(const struct review *review, const struct hot_function *function,
                     uint32_t step)
{
    const struct operation *operation = &function->routine.steps[step].operation;
    enum reach reach = review_reach(review, review_observed(review, function, step));
    enum trend_kind trend = trend_of_access(function, step);
    if (reach == REACH_BEYOND)
        return operation->latency < SLOW_LATENCY || operation->is_atomic ||
               !is_streamed(review, function, step);
    if (reach == REACH_L1 || trend == TREND_INVARIANT || !operation->access.reads)
        return false;
    if (reach == REACH_L2 && is_streamed(review, function, step))
        return false;
    return operation->latency < SLOW_LATENCY || (reach == REACH_UNKNOWN && trend == TREND_CHASED);
}

// The mean blame on the steps around one that have nothing to wait for.
static double usual_blame(const struct hot_function *function, uint32_t step)
{
    const struct step *steps = function->routine.steps;
    size_t end = MINIMUM(step + NEIGHBOURS + 1, arrlenu(steps));
    uint64_t sum = 0;
    size_t count = 0;
    for (uint32_t i = step - MINIMUM(step, NEIGHBOURS); i < end; i++) {
        if (steps[i].loop != steps[step].loop || operation_touches_memory(&steps[i].operation) ||
            steps[i].operation.latency >= SLOW_LATENCY)
            continue;
        sum += function->weights[i].blame;
        count++;
    }
    return count ? (double)sum / (double)count : 0;
}

static uint64_t wait_by_samples(const struct review *review, const struct hot_function *function,
                                uint32_t step)
{
    double blame = (double)function->weights[step].blame;
    double usual = usual_blame(function, step);
    return blame > CLUSTER_FACTOR * usual && may_miss(review, function, step)
               ? (uint64_t)(blame - usual)
               : 0;
}

// No more than the misses could have cost.
static uint64_t wait_by_misses(const struct review *review, const struct hot_function *function,
                               const struct misses *misses, uint32_t step, uint32_t skid)
{
    const struct metric *time = &review->time->metric;
    bool counts_near = misses->near && !(misses->far && is_streamed(review, function, step));
    double near_cycles = misses->far ? NEAR_MISS_CYCLES : FAR_MISS_CYCLES;
    size_t end = MINIMUM(step + skid + 1, arrlenu(function->routine.steps));
    double cycles = 0;
    for (uint32_t i = step - MINIMUM(step, skid); i < end; i++)
        cycles += (counts_near ? (double)misses->near[i] * near_cycles : 0) +
                  (misses->far ? (double)misses->far[i] * FAR_MISS_CYCLES : 0);
    double weight = time->ns_per_unit ? cycles / CYCLES_PER_NS / (double)time->ns_per_unit : cycles;
    uint64_t blame = function->weights[step].blame;
    return weight < (double)blame ? (uint64_t)weight : blame;
}

static const char *find_metric(struct review *review, const char *first, const char *second,
                               enum wait_evidence *evidence)
{
    const struct analysis *analysis = review_by_metric(review, first);
    const char *name = analysis ? first : second;
    analysis = analysis ? analysis : review_by_metric(review, second);
    if (analysis && analysis->metric.counting)
        *evidence = analysis->metric.counting->basis == COUNTING_SIMULATED
                        ? WAIT_FROM_SIMULATED_MISSES
                        : WAIT_FROM_COUNTED_MISSES;
    return name;
}

const uint64_t *review_access_waits(struct review *review, const struct hot_function *function)
{
    struct function_state *state = CONTAINER_OF(function, struct function_state, function);
    if (state->waits)
        return state->waits;
    const struct routine *routine = &function->routine;
    state->waits = ALLOCATE(uint64_t, arrlenu(routine->steps));
    AUTO_FREE uint64_t *near = review_step_counts(
        review, function, find_metric(review, "L1-dcache-load-misses", "D1mr", &state->evidence));
    AUTO_FREE uint64_t *far = review_step_counts(
        review, function, find_metric(review, "cache-misses", "LLC-load-misses", &state->evidence));
    struct misses misses = {near, far};
    uint64_t counted_sum = 0;
    uint64_t sum = 0;
    uint32_t skid = state->evidence == WAIT_FROM_COUNTED_MISSES ? MISS_SKID : 0;
    for (uint32_t step = 0; step < arrlenu(routine->steps); step++) {
        if (!function->weights[step].blame || dataflow_is_slot(function->flow, step) ||
            !operation_touches_memory(&routine->steps[step].operation))
            continue;
        // Misses of the last cache alone say nothing of the waits for that cache itself.
        uint64_t seen = near || review->time_basis == ADVICE_OF_SIMULATED_TIME
                            ? 0
                            : wait_by_samples(review, function, step);
        uint64_t counted = near || far ? wait_by_misses(review, function, &misses, step, skid) : 0;
        state->waits[step] = MAXIMUM(seen, counted);
        counted_sum += counted;
        sum += state->waits[step];
    }
    if (2 * counted_sum < sum)
        state->evidence = WAIT_FROM_SAMPLES;
    return state->waits;
}

enum wait_evidence review_wait_evidence(struct review *review, const struct hot_function *function)
{
    review_access_waits(review, function);
    return CONTAINER_OF(function, struct function_state, function)->evidence;
}

struct memory_wait review_memory_wait(struct review *review, const struct hot_loop *loop)
{
    const uint64_t *waits = review_access_waits(review, loop->function);
    struct memory_wait wait = {.evidence = review_wait_evidence(review, loop->function),
                               .step = NO_STEP};
    array_each (step, loop->steps) {
        wait.weight += waits[*step];
        if (waits[*step] > (wait.step == NO_STEP ? 0 : waits[wait.step]))
            wait.step = *step;
    }
    wait.is_waiting = (double)wait.weight * 100 > (double)loop->self * LEAST_WAITING_PERCENT;
    return wait;
}
