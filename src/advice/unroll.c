// unroll: a loop that waits on one chain of arithmetic, or spends most of each round on counting.
#include "advice/divider.h"
#include "advice/user_code.h"
#include "advice/vector_fit.h"
#include "base/array.h"
#include "base/quantity.h"

enum {
    // With fewer, the processor already works on the next run of the loop while this one ends.
    LEAST_ROUNDS = 32,
    MOST_STEPS = 64,
    MOST_TINY_STEPS = 7,
    // Instructions in a cycle: on a common core, and on the widest.
    USUAL_WIDTH = 4,
    WIDEST = 8,
    COPIES = 4,
    // Narrower vectors are scalar-loop's, and are also what compilers make of four scalar sums.
    LEAST_VECTOR_BYTES = 32,
};

#define LEAST_IDLE_FACTOR 1.6

struct finding {
    struct loop_shape shape; // of the heaviest copy
    struct advice_place place;
    const struct chain *chain; // NULL for a tiny body
    uint64_t weight;
    double saving;
};

// The least that a round takes if nothing waits.
static double busy_cycles(const struct loop_shape *shape, double width)
{
    uint32_t divisions = 0;
    array_each (step, shape->loop->steps) {
        enum operation_kind kind = loop_operation(shape->loop, *step)->kind;
        divisions += kind == OPERATION_DIVIDE || kind == OPERATION_SQUARE_ROOT;
    }
    return MAXIMUM(shape->step_count / width, (double)(divisions * DIVISION_CYCLES));
}

// The loop's only chain but for counters, if that is a reduction of floats which holds it up.
static const struct chain *limiting_chain(const struct loop_shape *shape)
{
    const struct hot_loop *loop = shape->loop;
    const struct chain *chains = dataflow_chains(loop->function->flow, loop->id);
    const struct chain *only = NULL;
    array_each (chain, chains) {
        if (!chain->is_induction && only)
            return NULL;
        only = chain->is_induction ? only : chain;
    }
    if (!only || only->latency < LEAST_IDLE_FACTOR * busy_cycles(shape, USUAL_WIDTH))
        return NULL;
    const struct operation *last = NULL;
    array_each (step, only->steps)
        last = loop_operation(loop, *step)->kind == OPERATION_MOVE ? last
                                                                   : loop_operation(loop, *step);
    return last && last->element.is_float &&
                   (!last->vector_size || last->vector_size >= LEAST_VECTOR_BYTES) &&
                   loop_has_only_reductions(loop)
               ? only
               : NULL;
}

// Unrolling leaves the loads and stores, so it only pays where they are quick and wait for nothing.
static bool is_tiny(const struct review *review, const struct loop_shape *shape,
                    const struct loop_streams *streams)
{
    const struct hot_loop *loop = shape->loop;
    if (shape->step_count > MOST_TINY_STEPS || 2 * shape->counting_steps < shape->step_count ||
        !streams->is_regular || !streams->span_bytes ||
        streams->span_bytes > review->profile->run.l1_data_bytes || streams->feeds_itself ||
        streams->is_one_array || streams->stores_in_place || shape->vector_size ||
        busy_cycles(shape, WIDEST) >= 1)
        return false;
    const struct chain *chains = dataflow_chains(loop->function->flow, loop->id);
    if (chains && chains->latency > 1)
        return false;
    // A copy or a fill is better left to memcpy or memset.
    return shape->arithmetic_steps || streams->looks_up;
}

static bool examine(struct review *review, const struct hot_loop *loop, struct finding *finding)
{
    if (!loop->is_innermost || loop->has_calls || arrlenu(loop->steps) > MOST_STEPS)
        return false;
    struct loop_shape shape = loop_shape_of(review, loop);
    struct loop_streams streams = loop_streams_of(review, loop);
    if (!shape.is_counted || shape.data_branches || shape.rounds < LEAST_ROUNDS ||
        loop_waits_for_memory(review, loop, &streams))
        return false;
    *finding = (struct finding){shape, review_place_of_loop(review, loop), limiting_chain(&shape),
                                loop->self};
    double share =
        finding->chain
            ? 1 - MAXIMUM(busy_cycles(&shape, WIDEST) / finding->chain->latency, 1.0 / COPIES)
            : (1 - 1.0 / COPIES) * shape.counting_steps / shape.step_count;
    finding->saving = share * (double)loop->self;
    // Vectors remove the counting too, and much more.
    return finding->chain ||
           (is_tiny(review, &shape, &streams) && !vector_fit_of(review, loop).blockers);
}

static void word_chain(const struct review *review, const struct finding *finding,
                       struct advice *advice)
{
    const struct hot_loop *loop = finding->shape.loop;
    const char *result = "sum";
    bool is_packed = false;
    array_each (step, finding->chain->steps) {
        const struct operation *operation = loop_operation(loop, *step);
        result = operation->kind == OPERATION_MULTIPLY          ? "product"
                 : operation->kind == OPERATION_MINIMUM_MAXIMUM ? "minimum or maximum"
                                                                : result;
        is_packed |= operation->vector_size && operation->kind != OPERATION_MOVE;
    }
    advice->finding = memory_format(
        "A loop in %s takes %s of the time, and likely waits on one dependency chain: each step of "
        "its %s needs the one before.",
        review_name_at(review, finding->place), quantity_share(finding->weight, review->total).text,
        result);
    advice->evidence = memory_format(
        "The chain takes about %u cycles in each round, and the round's %s need about %.0f.",
        finding->chain->latency, quantity_of(finding->shape.step_count, "instruction").text,
        MAXIMUM(busy_cycles(&finding->shape, USUAL_WIDTH), 1.0));
    advice->fix = memory_format(
        "Unroll it by four with four separate %s, and combine them after the loop. The rounding "
        "may change, which is why the compiler does not%s.",
        is_packed                      ? "vectors of partial results"
        : finding->chain->is_in_memory ? "partial results in local variables"
                                       : "partial results",
        is_packed ? " always do so" : "");
}

static void word_tiny(const struct review *review, const struct finding *finding,
                      struct advice *advice)
{
    static const char *const fixes[] = {
        [LANGUAGE_FORTRAN] = "Put `!GCC$ unroll 4` before it, or build with -funroll-loops.",
        [LANGUAGE_RUST] = "Take four elements in each round, with chunks_exact(4).",
    };
    const char *fix = fixes[finding->shape.loop->function->language];
    advice->finding = memory_format(
        "A loop in %s takes %s of the time, and its body is so tiny that much of that likely goes "
        "to counting and branching.",
        review_name_at(review, finding->place),
        quantity_share(finding->weight, review->total).text);
    advice->evidence = memory_format("Those are %u of its %s, and its data fits the L1 cache.",
                                     finding->shape.counting_steps,
                                     quantity_of(finding->shape.step_count, "instruction").text);
    advice->fix = memory_copy_string(
        fix ? fix : "Put `#pragma GCC unroll 4` before it, or build with -funroll-loops.");
}

static void add_finding(const struct review *review, struct finding **findings,
                        struct finding added)
{
    const struct location *locations = review->profile->names.locations;
    const struct location *own = &locations[added.place.location];
    array_each (finding, *findings) {
        const struct location *other = &locations[finding->place.location];
        if (own->line && own->line == other->line && own->file == other->file) {
            finding->weight += added.weight;
            finding->saving += added.saving;
            return;
        }
    }
    arrput(*findings, added);
}

void check_unroll(struct review *review)
{
    AUTO_ARRAY struct finding *findings = NULL;
    struct hot_loop **loops = review_hot_loops(review);
    array_each (loop, loops) {
        struct finding finding;
        if (examine(review, *loop, &finding) && review_can_edit(review, finding.place.location))
            add_finding(review, &findings, finding);
    }
    array_each (finding, findings) {
        struct advice advice = {.place = finding->place, .is_likely = true};
        (finding->chain ? word_chain : word_tiny)(review, finding, &advice);
        review_weigh(review, finding->saving, &advice);
        review_advise(review, advice);
    }
}
